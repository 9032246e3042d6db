"""What was done, in words fit for a client. They are made of published text, so none can hold a secret.

docs/descriptions.md gives the rules.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from worklog import branch_names, paths
from worklog.results.events import CommitEvent, ManualEvent, SessionEvent
from worklog.results.housekeeping import is_housekeeping
from worklog.results.report import Project, Strand, Work
from worklog.rules import Wording

_FILES_NAMED = 3
_TYPES = "feat|feature|fix|bugfix|hotfix|docs?|style|refactor|perf|tests?|build|ci|chore|deps|release"
_CONVENTIONAL = re.compile(rf"(?i)^(\[?[A-Z][A-Z0-9]*-\d+\]?:? )?(?:{_TYPES})(?:\([^()]*\))?!?: *")
_KEY_AT_AN_EDGE = re.compile(r"^\W?[A-Z][A-Z0-9]*-\d+\b|\b[A-Z][A-Z0-9]*-\d+\W?$")


class _Phrase(NamedTuple):
    text: str
    is_housekeeping: bool = False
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
            said += [_Phrase(work.event.title)] if work.event.is_named else []
        elif work.event.is_named:
            said.append(_tidied(work.event.title, wording))
        elif branches := list(_of_branches(work.strands, wording, ticket)):
            said += branches
        elif not commits and (files := file_names(work, project)):
            said.append(_Phrase(f"Work on {files}"))
    if not any(isinstance(work.event, SessionEvent) for work in others):
        said += _of_branches([strand for work in commits for strand in work.strands], wording, ticket)
    said += (_tidied(work.event.title, wording) for work in commits)
    worthwhile = [phrase for phrase in said if not phrase.is_housekeeping]
    return _distinct(worthwhile, ticket or "") or _distinct(said, ticket or "")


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


def file_names(work: Work, project: Project) -> str:
    """The first few that a session changed in its project."""
    folders = tuple(paths.portable(place) + "/" for place in (work.event.directory, project.path) if place)
    inside = (path for path in map(paths.portable, work.files) if path.startswith(folders) or "/" not in path)
    names = list(dict.fromkeys(map(posixpath.basename, inside)))
    return ", ".join(names[:_FILES_NAMED]) + (" and more" if len(names) > _FILES_NAMED else "")


def _standing(work: Work, ticket: str | None) -> Work | None:
    """The person's own work, without the strands that were replaced or are another ticket's."""
    strands = [
        strand for strand in work.strands if not strand.is_replaced and ticket in (None, strand.ticket)
    ]
    is_delegated = isinstance(work.event, SessionEvent) and work.event.delegated
    return Work(work.event, work.helpers, strands) if strands and not is_delegated else None


def _tidied(written: str, wording: Wording) -> _Phrase:
    text = branch_names.unsquashed(written)
    if prefix := _CONVENTIONAL.match(text):
        text = (prefix[1] or "") + _capitalised(text[prefix.end() :])
    is_ignored = any(
        re.search(pattern, each, re.IGNORECASE) for pattern in wording.ignore for each in (written, text)
    )
    return _Phrase(text, is_ignored or is_housekeeping(_without_keys(text)))


def _without_keys(text: str) -> str:
    return _KEY_AT_AN_EDGE.sub("", text).strip(" :-–]")


def _capitalised(text: str) -> str:
    """Unless it starts with a name from the code."""
    word = text.partition(" ")[0].rstrip(",:")
    return text[0].upper() + text[1:] if word.islower() and word.replace("-", "").isalpha() else text


def _of_branches(strands: list[Strand], wording: Wording, ticket: str | None) -> Iterator[_Phrase]:
    for strand in sorted(strands, key=lambda strand: -strand.seconds):
        if words := branch_names.words(strand.branch, strand.ticket):
            text = " ".join(words)
            is_housekeeping = _tidied(text, wording).is_housekeeping
            yield _Phrase(
                _capitalised(text) if len(words) > 1 else f"Work on {text}", is_housekeeping, is_branch=True
            )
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
        if text:
            distinct.setdefault(text.casefold().rstrip("."), text)
    return list(distinct.values())


def _fuller(of_branch: str, written: dict[str, str]) -> str:
    """The shortest title or subject that has the branch's words takes its place."""
    wanted = _words(of_branch.removeprefix("Work on "))
    return min((text for text, words in written.items() if wanted in words), key=len, default=of_branch)


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
