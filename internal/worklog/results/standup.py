"""The stand-up: a few bullets for each project and day."""

from datetime import date

from msgspec import Struct

from worklog.core.notices import Notice
from worklog.model.rules import Wording
from worklog.results import descriptions
from worklog.results.report import Day, Project, ProjectDay

_MOST_BULLETS = 5
_BULLET_LENGTH = 120


class Bullet(Struct, frozen=True):
    ticket: str
    items: list[str]  # several only under a ticket, and none if only the ticket is known


class Topic(Struct, frozen=True):
    project: Project
    bullets: list[Bullet]  # never none
    more: int  # the items that were left out


class StandupDay(Struct, frozen=True):
    date: date
    topics: list[Topic]


class Standup(Struct, frozen=True):
    days: list[StandupDay]
    today: date
    notices: list[Notice]


def standup_day(day: Day, wording: Wording, everything: bool) -> StandupDay:
    topics = []
    for own in day.projects:
        if groups := _by_ticket(own, wording):
            bullets = _all(groups) if everything else _first(groups)
            left_out = sum(max(1, len(items)) for items in groups.values()) - sum(
                max(1, len(b.items)) for b in bullets
            )
            topics.append(Topic(own.project, bullets, left_out))
    return StandupDay(day.date, topics)


def _by_ticket(own: ProjectDay, wording: Wording) -> dict[str, list[str]]:
    """The longest first; "" is for no ticket."""
    timed = [ticket for ticket, _ in own.tickets]
    named = [strand.ticket for work in own.work for strand in work.strands]
    worthwhile = set(descriptions.phrases(own.work, own.project, wording))
    groups = {}
    for ticket in dict.fromkeys(timed + named):
        items = descriptions.phrases(own.work, own.project, wording, ticket)
        # Housekeeping is worth no bullet of its own while there is anything else.
        items = items if ticket else [item for item in items if item in worthwhile]
        if items or (ticket and ticket in timed):
            groups[ticket] = items
    return groups or ({"": [descriptions.general(own.project)]} if own.seconds else {})


def _all(groups: dict[str, list[str]]) -> list[Bullet]:
    bullets = [Bullet(ticket, items) for ticket, items in groups.items() if ticket]
    return bullets + [Bullet("", [item]) for item in groups.get("", ())]


def _first(groups: dict[str, list[str]]) -> list[Bullet]:
    """Each of the longest groups has one bullet, and the work with no ticket has those that are left."""
    longest = list(groups)[:_MOST_BULLETS]
    room = _MOST_BULLETS - len(longest) + 1
    kept = {}
    for ticket in longest:
        items = groups[ticket]
        count = descriptions.fitting(items, _BULLET_LENGTH) if ticket else room
        kept[ticket] = [descriptions.shortened(item, _BULLET_LENGTH) for item in items[:count]]
    return _all(kept)
