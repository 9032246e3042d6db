"""The coding agents, a folder each, and the base classes that they share."""
