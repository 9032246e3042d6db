"""Manual entries: a CSV file that people keep in a spreadsheet."""
