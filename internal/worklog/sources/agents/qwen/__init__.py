"""Qwen Code. docs/sources/qwen.md gives the rules."""
