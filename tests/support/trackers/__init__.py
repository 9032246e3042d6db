"""Stateful stand-ins for the trackers, on loopback. They follow the vendors' descriptions, and no real service."""
