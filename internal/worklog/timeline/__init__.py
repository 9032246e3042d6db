"""Gathers every source, counts each thing once, and assigns it to a project."""
