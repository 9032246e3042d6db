"""Renders the timesheet. `formats` lists the formats, and `export` renders it in one of them."""
