"""Turns results into text or files. Each renderer escapes what users wrote, as its format requires."""
