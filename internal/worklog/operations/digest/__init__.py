"""The digest: what has not been sent yet, and how it gets there."""
