"""Correcting hours: `rows` lists what can be corrected, and `apply` writes corrections to the manual file.

`add` and `edit` only build the corrections.
"""
