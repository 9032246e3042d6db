"""Describes what was done, in words fit for a client.

The phrases are made of published text, so none can hold a secret. docs/descriptions.md gives the rules.

A "strand" is what a piece of work did on one ticket and branch. It is "replaced" if manual entries stand in for all
of it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from worklog.core import clock
from worklog.model.rules import Wording
from worklog.results.events import CommitEvent, EditorEvent, ManualEvent, SessionEvent
from worklog.results.housekeeping import is_chore, is_unfinished
from worklog.results.report import Project, Work, edited_files
from worklog.results.tidying import capitalised, tidied
from worklog.results.twins import without_twins

_JUDGED_LENGTH = 1000  # a longer text is cut to this, as no description or bullet has room for it
_MOST_COMMITS_IN_ORDER = 5  # of more, not all are shown
_MOST_COUNTED = 9  # a higher number of phrases that were left out tells a client nothing


class _Worth(IntEnum):
    """How much a phrase tells, least first. Only the phrases of the highest worth present are kept."""

    UNFINISHED = auto()
    FILES = auto()
    CHORE = auto()
    BRANCH = auto()  # its words, or its ticket's key
    TICKETS_NAME = auto()  # for time of which only the ticket is known; all below this is filler
    WORK = auto()


class _Phrase(NamedTuple):
    """A candidate for the description."""

    text: str
    worth: _Worth = _Worth.WORK
    is_typed: bool = False  # the user wrote it to stand here, so it is never dropped as a twin


class Phrases(NamedTuple):
    """What describes some work."""

    items: list[str]  # the most telling first
    is_weak: bool  # they are only filler, such as a branch's words, or there are none


def phrases(
    days_work: Iterable[Work], project: Project, wording: Wording, ticket: str | None = None
) -> Phrases:
    """Return the phrases that describe a day's work on a project.

    Given a `ticket`, describe only the work on it; "" stands for the work that has none.
    """
    described = [part for work in days_work if (part := _work_to_describe(work, ticket))]
    by_time = sorted(described, key=lambda work: -sum(strand.seconds for strand in work.strands))
    candidates = [
        *_ticket_names(by_time),
        *(phrase for work in by_time for phrase in _titles_and_notes(work, wording)),
        *_subjects(described, wording),
    ]
    if all(phrase.worth <= _Worth.BRANCH for phrase in candidates):
        candidates += _filler(by_time, project, wording, ticket)
    best = max((phrase.worth for phrase in candidates), default=_Worth.UNFINISHED)
    kept = [phrase for phrase in candidates if phrase.worth is best]
    if ticket:
        kept = [phrase._replace(text=_without_ticket(phrase.text, ticket)) for phrase in kept]
    typed = {phrase.text for phrase in kept if phrase.is_typed}
    items = without_twins([phrase.text for phrase in kept if phrase.text.strip("\u200b ")], keep=typed)
    return Phrases(items, is_weak=best < _Worth.TICKETS_NAME or not items)


def general_phrase(project: Project, ticket: str | None = None) -> str:
    """Return the phrase for time of which nothing else is known."""
    return f"Work on {ticket or project.name}" if ticket or project.is_known else "General work"


def stand_in_words(session: Work, days_work: Iterable[Work]) -> str:
    """Return what an unnamed session was about: its ticket's name, its branch's words or its first telling commit's."""
    strands = sorted(session.strands, key=lambda strand: -strand.seconds)
    named = (strand.ticket_name or capitalised(strand.branch_words) for strand in strands)
    start, end = session.event.start, session.event.end + clock.MINUTE
    commits = (work.event for work in days_work if isinstance(work.event, CommitEvent))
    subjects = (_judged(commit.title, Wording()) for commit in commits if start <= commit.start <= end)
    return next(filter(None, named), "") or next(
        (text for text, worth, _ in subjects if worth is _Worth.WORK), ""
    )


def description(items: list[str], length: int) -> str:
    """Join phrases into at most `length` characters, ending as in "and 2 more" if some do not fit."""

    def with_rest(text: str, count: int) -> str:
        if (left_out := len(items) - count) > _MOST_COUNTED:
            return f"{text}; and more"
        return f"{text}; and {left_out} more" if left_out else text

    count = count_fitting(items, length)
    while count > 1 and len(with_rest("; ".join(items[:count]), count)) > length:
        count -= 1
    return with_rest(shortened("; ".join(items[:count]), length - len(with_rest("", count))), count)


def count_fitting(items: list[str], length: int) -> int:
    """Count the phrases that fit in `length` characters when joined. The first counts even if it is too long."""
    joined_length = -len("; ")
    for count, item in enumerate(items):
        if (joined_length := joined_length + len("; ") + len(item)) > length:
            return max(1, count)
    return len(items)


def shortened(text: str, length: int) -> str:
    """Cut the text to `length` characters with an ellipsis, between words where that keeps over half of them."""
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0].rstrip(" ,;:")
    return (whole_words if len(whole_words) > length // 2 else text[: length - 1]) + "…"


def _work_to_describe(work: Work, ticket: str | None) -> Work | None:
    """Return the work without the strands that were replaced or are another ticket's.

    Return None if no strand is left, or if the work was delegated and so is not the person's.
    """
    strands = [
        strand for strand in work.strands if not strand.is_replaced and ticket in (None, strand.ticket)
    ]
    is_delegated = isinstance(work.event, SessionEvent) and work.event.delegated
    return Work(work.event, work.helpers, strands) if strands and not is_delegated else None


@lru_cache(maxsize=4096)
def _judged(written: str, wording: Wording) -> _Phrase:
    """Make a phrase of a title, a commit's subject or a branch's words, and judge its worth."""
    written = shortened(written, _JUDGED_LENGTH)
    text, bare, is_feature = tidied(written)
    if is_unfinished(bare):
        return _Phrase(text, _Worth.UNFINISHED)
    is_ignored = any(
        re.search(pattern, spelling, re.IGNORECASE)
        for pattern in wording.ignore
        for spelling in (written, text)
    )
    return _Phrase(text, _Worth.CHORE if is_ignored or (is_chore(bare) and not is_feature) else _Worth.WORK)


def _ticket_names(days_work: list[Work]) -> Iterator[_Phrase]:
    """Yield the names that the settings give the work's tickets. A note of the user's stands without one."""
    for work in days_work:
        is_entered = isinstance(work.event, ManualEvent)
        if not (is_entered and work.event.is_named):
            worth = _Worth.TICKETS_NAME if is_entered else _Worth.WORK
            yield from (
                _Phrase(strand.ticket_name, worth, is_typed=True)
                for strand in work.strands
                if strand.ticket_name
            )


def _titles_and_notes(work: Work, wording: Wording) -> Iterator[_Phrase]:
    event = work.event
    if not event.is_named or isinstance(event, CommitEvent | EditorEvent):
        return
    if isinstance(event, ManualEvent):
        # A note that `edit` wrote holds several phrases, which other work may repeat.
        yield from (_Phrase(text, is_typed=True) for text in event.title.split("; "))
    else:
        yield _judged(event.title, wording)


def _subjects(days_work: list[Work], wording: Wording) -> list[_Phrase]:
    """Return the commits' subjects in order. If they are too many to show, the topics take turns.

    A topic is a ticket or a branch. Its titles have its first turn, and then come the commits that took longest.
    """
    commits = [work for work in days_work if isinstance(work.event, CommitEvent)]
    subjects = [_judged(commit.event.title, wording) for commit in commits]
    telling = [index for index, subject in enumerate(subjects) if subject.worth is _Worth.WORK]
    if len(telling) <= _MOST_COMMITS_IN_ORDER:
        return subjects
    times = [min(work.event.start for work in days_work), *(commit.event.start for commit in commits)]
    telling.sort(key=lambda index: -min(times[index + 1] - times[index], clock.HOUR))
    turns_taken = Counter({_topic(work) for work in days_work if any(_titles_and_notes(work, wording))})
    turns = {}
    for index in telling:
        turns[index] = turns_taken[topic := _topic(commits[index])]
        turns_taken[topic] += 1
    return [subjects[index] for index in sorted(telling, key=turns.__getitem__)]


def _topic(work: Work) -> str:
    strand = max(work.strands, key=lambda strand: strand.seconds)
    return strand.ticket or strand.branch_words


def _filler(
    days_work: list[Work], project: Project, wording: Wording, ticket: str | None
) -> Iterator[_Phrase]:
    """Yield the last resorts: the branches' words, the tickets' keys and the files' names."""
    inferred = [work for work in days_work if not isinstance(work.event, ManualEvent)]
    strands = [strand for work in inferred for strand in work.strands]
    longest_first = sorted(strands, key=lambda strand: -strand.seconds)
    for words, key in dict.fromkeys((strand.branch_words, strand.ticket) for strand in longest_first):
        if words:
            worth = min(_judged(words, wording).worth, _Worth.BRANCH)
            yield _Phrase(capitalised(words) if " " in words else f"Work on {words}", worth)
        elif key and not ticket:
            yield _Phrase(f"Work on {key}", _Worth.BRANCH)
    file_lists = (*(work.file_names(project) for work in inferred), edited_files(inferred))
    yield from (_Phrase(f"Work on {files}", _Worth.FILES) for files in file_lists if files)


def _without_ticket(text: str, ticket: str) -> str:
    """Drop from the edges of a phrase the ticket that it stands under."""
    key = re.escape(ticket)
    bare = re.sub(rf"(?i)^\[?{key}(?:\]|\b)[ :,–-]*| [(\[]{key}[)\]]$", "", text)
    return text if bare == text else capitalised(bare)
