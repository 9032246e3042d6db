"""Closed bills: their format and store, closing them, and comparing them with the live figures."""
