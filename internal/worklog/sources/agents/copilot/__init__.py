"""GitHub Copilot CLI. docs/sources/copilot.md gives the rules."""
