"""OpenCode: a JSON tree and two generations of SQLite tables."""
