"""Copilot Chat in VS Code. docs/sources/vscode.md gives the rules."""
