"""Catches misspelt clients, whose hours would otherwise go missing from a bill."""

from collections.abc import Sequence

from worklog import clock, ranges
from worklog.errors import UsageError, nearest
from worklog.model import ManualEntry
from worklog.notices import Notice, notice
from worklog.ranges import Range
from worklog.settings.schema import Settings, client_names


def require_known(wanted: Sequence[str], settings: Settings, entries: list[ManualEntry]) -> None:
    known = {entry.client.casefold(): entry.client for entry in entries if entry.client}
    known |= client_names(settings)
    for name in wanted:
        if name.casefold() not in known:
            remedy = (
                nearest(name, known.values()) if known else "Name it in a [[projects]] rule of the settings."
            )
            raise UsageError(f"unknown client '{name}'. {remedy}")


def misspelt(settings: Settings, entries: list[ManualEntry], when: Range) -> list[Notice]:
    """No name is given, as the output may be meant for another client."""
    start, end = ranges.bounds(when)
    used = [(f"[[projects]] rule {number}", rule.client) for number, rule in enumerate(settings.projects, 1)]
    used += [
        (f"the manual entry of {clock.moment(entry.start, when.tz):%Y-%m-%d %H:%M}", entry.client)
        for entry in entries
        if entry.start < end and entry.end > start
    ]
    remedy = "is spelled almost like one under [clients]. Correct it, or give it a block of its own."
    known = [client.casefold() for client in settings.clients]
    return [
        notice("settings", "client_unclear", f"the client of {where} {remedy}")
        for where, name in used
        if name and known and name.casefold() not in known and _resembles(name, known)
    ]


def _resembles(name: str, known: list[str]) -> bool:
    from difflib import get_close_matches
    from unicodedata import normalize

    return bool(get_close_matches(normalize("NFKC", name).casefold(), known, cutoff=0.75))
