"""Listing, reading and following the sessions behind a report."""
