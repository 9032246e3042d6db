"""The report for cron: what has not been sent yet, and how it gets there."""
