"""Helpers for every package: time, ranges, paths, files, errors, notices and ids. None knows a source or a setting."""
