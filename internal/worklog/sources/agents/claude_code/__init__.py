"""Claude Code: transcripts, and how long it keeps them."""
