"""The Cursor editor. docs/sources/cursor.md gives the rules."""
