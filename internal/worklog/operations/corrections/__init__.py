"""`add` and `edit`, the only commands that write the manual file."""
