"""What was done, in words fit for a client. They are made of published text, so none can hold a secret.

docs/descriptions.md gives the rules.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from worklog.model import branch_names
from worklog.model.rules import Wording
from worklog.results.events import CommitEvent, ManualEvent, SessionEvent
from worklog.results.housekeeping import is_chore, is_unfinished
from worklog.results.report import Project, Strand, Work

_JUDGED = 1000  # characters of a text; its start tells enough
_TYPES = "feat|feature|fix|bugfix|hotfix|docs?|style|refactor|perf|tests?|build|ci|chore|deps|release"
_TAG = r"(?:\[[^\]]*\]|[A-Z][A-Z0-9]*-\d+|#\d+):?"  # a ticket, or a mark such as [skip ci]
_CONVENTIONAL = re.compile(rf"(?i)^({_TAG} )?(?:[^\w\s]+ ?)?({_TYPES})(?:\([^()]*\))?!?: *")
_FOLDER = re.compile(rf"(?i)^()({_TYPES})/(?=\w+ )")  # a pull request that is titled by its branch
_TAGS_AT_THE_EDGES = re.compile(rf"(?i)^(?!\[wip)(?:{_TAG} |[^\w\s]+ )|(?: \(?{_TAG}\)?)$")


class _Worth(IntEnum):
    """Only the phrases of the highest worth that there is are said."""

    UNFINISHED = auto()
    FILES_BESIDE_COMMITS = auto()
    CHORE = auto()
    WORK = auto()


class _Phrase(NamedTuple):
    text: str
    worth: _Worth = _Worth.WORK
    is_branch: bool = False


def phrases(
    days_work: Iterable[Work], project: Project, wording: Wording, ticket: str | None = None
) -> list[str]:
    """The most telling first. With a `ticket`, or "" for none, only of the work on it."""
    done = [kept for work in days_work if (kept := _standing(work, ticket))]
    commits = [work for work in done if isinstance(work.event, CommitEvent)]
    others = [work for work in done if not isinstance(work.event, CommitEvent)]
    said: list[_Phrase] = []
    for work in sorted(others, key=lambda work: -sum(strand.seconds for strand in work.strands)):
        if isinstance(work.event, ManualEvent):
            # A note that `edit` wrote holds several phrases, which other work may repeat.
            said += map(_Phrase, work.event.title.split("; ")) if work.event.is_named else []
            continue
        own = [_tidied(work.event.title, wording)] if work.event.is_named else []
        if not any(phrase.worth is _Worth.WORK for phrase in own):
            own += _of_branches(work.strands, wording, ticket)
        if all(phrase.worth is _Worth.UNFINISHED for phrase in own) and (files := work.file_names(project)):
            own.append(_Phrase(f"Work on {files}", _Worth.FILES_BESIDE_COMMITS if commits else _Worth.WORK))
        said += own
    if not any(isinstance(work.event, SessionEvent) for work in others):
        said += _of_branches([strand for work in commits for strand in work.strands], wording, ticket)
    said += (_tidied(work.event.title, wording) for work in commits)
    best = max((phrase.worth for phrase in said), default=None)
    return _distinct([phrase for phrase in said if phrase.worth is best], ticket or "")


def general(project: Project, ticket: str | None = None) -> str:
    """For time of which nothing else is known."""
    return f"Work on {ticket or project.name}" if ticket or project.is_known else "General work"


def description(items: list[str], length: int) -> str:
    def with_rest(text: str, count: int) -> str:
        return text if count == len(items) else f"{text}; and {len(items) - count} more"

    count = fitting(items, length)
    while count > 1 and len(with_rest("; ".join(items[:count]), count)) > length:
        count -= 1
    return with_rest(shortened("; ".join(items[:count]), length - len(with_rest("", count))), count)


def fitting(items: list[str], length: int) -> int:
    """How many fit when they are joined; at least one."""
    used = -len("; ")
    for count, item in enumerate(items):
        if (used := used + len("; ") + len(item)) > length:
            return max(1, count)
    return len(items)


def shortened(text: str, length: int) -> str:
    """Cut between words, where it has any."""
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0].rstrip(" ,;:")
    return (whole_words if len(whole_words) > length // 2 else text[: length - 1]) + "…"


def _standing(work: Work, ticket: str | None) -> Work | None:
    """The person's own work, without the strands that were replaced or are another ticket's."""
    strands = [
        strand for strand in work.strands if not strand.is_replaced and ticket in (None, strand.ticket)
    ]
    is_delegated = isinstance(work.event, SessionEvent) and work.event.delegated
    return Work(work.event, work.helpers, strands) if strands and not is_delegated else None


def _tidied(written: str, wording: Wording) -> _Phrase:
    text, is_feature = branch_names.unsquashed(written), False
    if prefix := _CONVENTIONAL.match(text) or (text != written and _FOLDER.match(text)):
        text = (prefix[1] or "") + _capitalised(text[prefix.end() :])
        is_feature = prefix[2].lower().startswith("feat")  # "feat(editor): formatting" is no chore
    bare = _TAGS_AT_THE_EDGES.sub("", text[:_JUDGED])
    if is_unfinished(bare):
        return _Phrase(text, _Worth.UNFINISHED)
    is_ignored = any(
        re.search(pattern, each, re.IGNORECASE) for pattern in wording.ignore for each in (written, text)
    )
    return _Phrase(text, _Worth.CHORE if is_ignored or (is_chore(bare) and not is_feature) else _Worth.WORK)


def _capitalised(text: str) -> str:
    """Unless it starts with a name from the code."""
    word = text.partition(" ")[0].rstrip(",:")
    return text[0].upper() + text[1:] if word.islower() and word.replace("-", "").isalpha() else text


def _of_branches(strands: list[Strand], wording: Wording, ticket: str | None) -> Iterator[_Phrase]:
    for strand in sorted(strands, key=lambda strand: -strand.seconds):
        if words := strand.branch_words:
            text = _capitalised(words) if " " in words else f"Work on {words}"
            yield _Phrase(text, _tidied(words, wording).worth, is_branch=True)
        elif strand.ticket and not ticket:
            yield _Phrase(f"Work on {strand.ticket}", is_branch=True)


def _distinct(said: list[_Phrase], ticket: str) -> list[str]:
    """Each once, and without the ticket that they stand under."""
    own_key = re.compile(rf"(?i)^\[?{re.escape(ticket)}(?:\]|\b)[ :,–-]*| [(\[]{re.escape(ticket)}[)\]]$")
    written = {phrase.text: _words(phrase.text) for phrase in said if not phrase.is_branch}
    distinct: dict[str, str] = {}
    for phrase in said:
        text = _fuller(phrase.text, written) if phrase.is_branch else phrase.text
        if ticket and (bare := own_key.sub("", text)) != text:
            text = _capitalised(bare)
        if text.strip("\u200b "):
            distinct.setdefault(text.casefold().rstrip("."), text)
    return list(distinct.values())


def _fuller(of_branch: str, written: dict[str, str]) -> str:
    """The shortest title or subject that has the branch's words takes its place."""
    wanted = _words(of_branch.removeprefix("Work on "))
    return min((text for text, words in written.items() if wanted in words), key=len, default=of_branch)


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
