"""Grok Build. docs/sources/grok.md gives the rules."""
