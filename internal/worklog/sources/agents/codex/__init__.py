"""Codex: rollouts, their index of names, and the state database."""
