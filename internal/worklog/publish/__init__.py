"""The stage that hides what the filter hides and masks secrets. It turns a timeline into the records of `results`."""
