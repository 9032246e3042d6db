"""Settings: their schema, and how they are loaded."""

from worklog.settings.schema import Settings

__all__ = ["Settings"]
