"""The cache of what was read from agents' files, from repositories and from the ledger. docs/cache.md describes it."""
