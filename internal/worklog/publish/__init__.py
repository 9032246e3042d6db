"""The last stage, and the only one that hides and masks. It returns the records of `results`."""
