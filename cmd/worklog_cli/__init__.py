"""The `worklog` command: arguments, streams and exit codes. All of it is private."""
