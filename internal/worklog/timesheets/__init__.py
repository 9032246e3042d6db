"""Timesheets: live rows, with closed bills laid over them."""
