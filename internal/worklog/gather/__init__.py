"""The first stage, which does all the reading: it merges the sources with the ledger, and finds each record's project."""
