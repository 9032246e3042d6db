"""Finds a tracker's token. No message quotes it, or the command that gives it."""

import re
import subprocess

from worklog.core.errors import RunError, UsageError, reason
from worklog.settings import Settings

_WAIT_SECONDS = 120  # long enough to type a passphrase


def token_of(name: str, settings: Settings) -> str:
    """Return the token that the tracker's variable holds, or else the first line that its command prints."""
    # A shell allows no hyphen in a variable's name, so that of `my-work` makes a table `my_work`.
    in_variable = re.sub(r"\W", "_", name.lower())
    twin = settings.trackers.get(in_variable)
    table, variable = settings.trackers[name], f"WORKLOG_TRACKERS__{in_variable.upper()}__TOKEN"
    token = (twin.token if twin and not twin.kind else "") or table.token
    if not (token or table.token_command):
        raise UsageError(
            f"the tracker {name} has no token. Set its `token_command`, or the variable {variable}."
        )
    token = token.strip() or _printed_by(table.token_command, f"trackers.{name}.token_command")
    if not re.fullmatch("[!-~]+", token):
        raise UsageError(
            f"the token of {name} is empty, or has spaces or other characters that no token has."
        )
    return token


def _printed_by(command: str, setting: str) -> str:
    """Run a command line, which may ask for a passphrase on the terminal, and return its first line."""
    try:
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, timeout=_WAIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise RunError(f"{setting} has not ended after {_WAIT_SECONDS} seconds.") from None
    except (OSError, ValueError) as error:
        raise RunError(f"{setting} cannot be run: {reason(error)}.") from None
    if done.returncode:
        raise RunError(f"{setting} ended with code {done.returncode}. Try it in a shell.")
    return done.stdout.decode("utf-8-sig", errors="replace").strip().partition("\n")[0].strip()
