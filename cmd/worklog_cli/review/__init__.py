"""Serves the review page. The page itself is in `static`, and what it asks is answered by the library's `Desk`."""
