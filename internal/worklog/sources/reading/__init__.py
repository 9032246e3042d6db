"""The machinery that sources share: finding files, streaming JSONL, and opening SQLite."""
