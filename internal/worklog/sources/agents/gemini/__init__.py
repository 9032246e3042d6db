"""Gemini CLI. docs/sources/gemini.md gives the rules."""
