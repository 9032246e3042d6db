"""Catches misspelt clients, whose hours would otherwise go missing from a bill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from worklog.core import clock, ranges
from worklog.core.errors import UsageError, suggestion
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.model.activity import ManualEntry
from worklog.settings.schema import Settings, client_names


def require_known(wanted: Sequence[str], settings: Settings, entries: list[ManualEntry]) -> None:
    known = {entry.client.casefold(): entry.client for entry in entries if entry.client}
    known |= client_names(settings)
    for name in wanted:
        if name.casefold() not in known:
            remedy = (
                suggestion(name, known.values())
                if known
                else "Name it in a [[projects]] rule of the settings."
            )
            raise UsageError(f"unknown client '{name}'. {remedy}")


def as_configured(name: str, settings: Settings) -> str:
    """A client that is typed for an entry may be a new one, unless it is nearly a known one."""
    known = client_names(settings)
    if name and name.casefold() not in known and _resembles(name, list(known)):
        remedy = suggestion(name, known.values())
        raise UsageError(
            f"unknown client '{name}'. {remedy} If it is a new one, give it a block under [clients]."
        )
    return known.get(name.casefold(), name)


def misspelt(settings: Settings, entries: list[ManualEntry], when: Range) -> list[Notice]:
    """No name is given, as the output may be meant for another client."""
    messages = [*_of_rules(settings), *_of_entries(settings, entries, when)]
    return [notice("settings", "client_unclear", message) for message in messages]


def _of_rules(settings: Settings) -> Iterator[str]:
    """A rule may bring in a client of its own, so only a near miss is suspect."""
    known = [client.casefold() for client in settings.clients]
    lists = {
        "projects": [r.client for r in settings.projects],
        "meetings": [r.client for r in settings.meetings],
    }
    for kind, clients in lists.items():
        for number, client in enumerate(clients, 1):
            if client and known and client.casefold() not in known and _resembles(client, known):
                yield (
                    f"the client of [[{kind}]] rule {number} is spelled almost like one under [clients]. "
                    "Correct it, or give it a block of its own."
                )


def _of_entries(settings: Settings, entries: list[ManualEntry], when: Range) -> Iterator[str]:
    """Once for each client. Whoever configured none has no list that an entry could miss."""
    known, (start, end) = client_names(settings), ranges.bounds(when)
    if not known:
        return
    starts: dict[str, list[int]] = defaultdict(list)
    for entry in entries:
        is_billed = entry.start < end and entry.end > start and not entry.removes
        if is_billed and entry.client and entry.client.casefold() not in known:
            starts[entry.client.casefold()].append(entry.start)
    for own in starts.values():
        others = f" (and of {len(own) - 1} more)" if len(own) > 1 else ""
        yield (
            f"the client of the manual entry of {clock.moment(min(own), when.tz):%Y-%m-%d %H:%M}{others} "
            "is not in the settings. Correct it, or give it a block under [clients]. "
            "If its letters are garbled, set sources.manual.encoding."
        )


def _resembles(name: str, known: list[str]) -> bool:
    from difflib import get_close_matches
    from unicodedata import normalize

    return bool(get_close_matches(normalize("NFKC", name).casefold(), known, cutoff=0.75))
