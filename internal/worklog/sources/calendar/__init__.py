"""Meetings, from exported calendars."""
