"""Pushing rows to a tracker: the plan, the record of what was pushed, and a module for each service."""
