"""One module per command, or group of commands. Each imports the library only when it runs.

Their summaries are in `app.COMMANDS`. A subcommand's docstring is its `--help` text.
"""
