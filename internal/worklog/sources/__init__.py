"""Reads what other programs have left on the disk, and never changes it."""
