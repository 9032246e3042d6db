"""Billable rows, and the gaps between them."""
