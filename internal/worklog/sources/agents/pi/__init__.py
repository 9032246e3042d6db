"""Pi. docs/sources/pi.md gives the rules."""
