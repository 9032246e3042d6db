"""`push`: the rows that may be sent, and their way to a tracker."""
