"""`ledger save`: adds what the sources hold now to what the ledger held before."""
