"""The ledger, which keeps what the sources delete. docs/ledger.md gives its rules and its format."""
