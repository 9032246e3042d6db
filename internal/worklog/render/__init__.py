"""Turns results into text for one target each, escaping what users wrote."""
