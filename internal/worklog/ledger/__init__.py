"""The opt-in store of history that agents delete. docs/ledger.md gives its format."""
