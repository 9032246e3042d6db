"""Catches misspelt clients, whose hours would otherwise go missing from a bill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from worklog.core import clock, ranges
from worklog.core.errors import UsageError, suggestion
from worklog.core.names import folded
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.model.activity import ManualEntry
from worklog.settings.schema import Settings, client_names


def require_known(wanted: Sequence[str], settings: Settings, entries: list[ManualEntry]) -> None:
    """Raise a UsageError if a wanted client is neither in the settings nor in a manual entry."""
    spellings = {folded(entry.client): entry.client for entry in entries if entry.client}
    spellings |= client_names(settings)
    for name in wanted:
        if folded(name) not in spellings:
            remedy = (
                suggestion(name, spellings.values())
                if spellings
                else "Name it in a [[projects]] rule of the settings."
            )
            raise UsageError(f"unknown client '{name}'. {remedy}")


def configured_spelling(name: str, settings: Settings) -> str:
    """Return the settings' spelling of a client that was typed for an entry, or the name itself if it is new.

    A near miss raises a UsageError. With `Acme` in the settings, `acme` gives `Acme`, `Globex` stays as it is,
    and `Acmee` is refused.
    """
    configured = client_names(settings)
    if name and folded(name) not in configured and _resembles_any(name, list(configured)):
        remedy = suggestion(name, configured.values())
        raise UsageError(
            f"unknown client '{name}'. {remedy} If it is a new one, give it a block under [clients]."
        )
    return configured.get(folded(name), name)


def looks_misspelt(name: str, settings: Settings) -> bool:
    """Tell whether a client has no block under `[clients]`, and is spelled almost like one that has."""
    configured = [folded(client) for client in settings.clients]
    return bool(name and configured) and folded(name) not in configured and _resembles_any(name, configured)


def misspelling_notices(settings: Settings, entries: list[ManualEntry], when: Range) -> list[Notice]:
    """Return a notice for each client that looks misspelt, in a rule or in the range's manual entries.

    No notice names the client, as the output may be meant for another one.
    """
    messages = [*_messages_about_rules(settings), *_messages_about_entries(settings, entries, when)]
    return [notice("settings", "client_unclear", message) for message in messages]


def _messages_about_rules(settings: Settings) -> Iterator[str]:
    """Yield a message for each rule whose client is spelled almost like one under `[clients]`.

    A rule may bring in a new client, so only a near miss is suspect.
    """
    clients_by_kind = {
        "projects": [rule.client for rule in settings.projects],
        "meetings": [rule.client for rule in settings.meetings],
    }
    for kind, clients in clients_by_kind.items():
        for number, client in enumerate(clients, 1):
            if looks_misspelt(client, settings):
                yield (
                    f"the client of [[{kind}]] rule {number} is spelled almost like one under [clients]. "
                    "Correct it, or give it a block of its own."
                )


def _messages_about_entries(settings: Settings, entries: list[ManualEntry], when: Range) -> Iterator[str]:
    """Yield one message for each client that the range's entries name and the settings lack.

    Settings that name no client give no messages, as there is no list that an entry could miss.
    """
    configured, (start, end) = client_names(settings), ranges.bounds(when)
    if not configured:
        return
    starts_by_client: dict[str, list[int]] = defaultdict(list)
    for entry in entries:
        is_billed = entry.start < end and entry.end > start and not entry.removes
        if is_billed and entry.client and folded(entry.client) not in configured:
            starts_by_client[folded(entry.client)].append(entry.start)
    for starts in starts_by_client.values():
        others = f" (and of {len(starts) - 1} more)" if len(starts) > 1 else ""
        yield (
            f"the client of the manual entry of {clock.moment(min(starts), when.tz):%Y-%m-%d %H:%M}{others} "
            "is not in the settings. Correct it, or give it a block under [clients]. "
            "If its letters are garbled, set sources.manual.encoding."
        )


def _resembles_any(name: str, folded_names: list[str]) -> bool:
    """Tell whether a name is spelled almost like one of these, which are in folded case."""
    from difflib import get_close_matches
    from unicodedata import normalize

    return bool(get_close_matches(normalize("NFKC", name).casefold(), folded_names, cutoff=0.75))
