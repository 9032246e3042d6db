"""The first stage, and every look at the disk: sources, the ledger, merging, repositories and projects."""
