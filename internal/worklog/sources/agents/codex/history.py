"""Joins the files of a reverted or forked thread into one conversation.

A thread is a Codex session, a rollout one of its files, and a part what reading one gave. A revert goes back
to an earlier point by starting a new file, which links to the old one. An ordinal is a line's number.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from worklog.core.errors import RunError
from worklog.core.notices import Notice, notice
from worklog.model.session import Message
from worklog.sources.agents.abilities import joined_copies
from worklog.sources.agents.agent import Parsed
from worklog.sources.agents.codex import names

MAX_LINKS = 1000


class RolloutLinks(Struct, frozen=True):
    """What is needed, once all rollouts are read, to join this one to the files that it continues."""

    base: str  # the rollout whose history this one continues
    base_end: int | None  # the first ordinal of that rollout that it leaves out
    stranger: str  # the id of another thread whose session_meta came after this one's turns began


Part = Parsed[RolloutLinks]
Finder = Callable[[str], Part | None]  # reads another thread's rollout, given its id


class _Chain(Struct):
    """The result of following each file's link to the file before it, from the newest back."""

    ends: dict[str, int | None]  # by rollout id, the first ordinal that was left out; None if all was kept
    inherited: list[Message] = []  # from the rollouts of other threads
    notices: list[Notice] = []
    is_whole: bool = True  # no link among the thread's own files is broken


def _messages(part: Part) -> list[Message]:
    return part.session.messages if part.session else []


def _rollout_id(part: Part) -> str:
    return names.rollout_id(names.plain_name(part.trace.path))


def _is_revert(part: Part) -> bool:
    return _rollout_id(part) != names.thread_id(names.plain_name(part.trace.path))


def _creation_order(part: Part) -> tuple[bool, int, str]:
    """Return a sort key that puts the thread's first file first, and then its reverts as they were made."""
    return _is_revert(part), names.uuid7_time(_rollout_id(part)) or 0, names.plain_name(part.trace.path)


def join_rollouts(parts: Sequence[Part], find_rollout: Finder | None) -> tuple[list[Message], list[Notice]]:
    """Join a thread's files into one list of messages, in which those that a revert cut off are marked as undone.

    Pass `find_rollout` to get the history that a fork inherited too. Raises RunError if a file mixes two
    threads.
    """
    copies: dict[str, list[Part]] = {}
    for part in parts:
        if part.links.stranger:
            raise RunError(
                f"{names.plain_name(part.trace.path)} holds the session_meta of another thread "
                f"({part.links.stranger}) after its own turns began, so its messages cannot be told apart."
            )
        copies.setdefault(_rollout_id(part), []).append(part)
    longest_copy = {_rollout_id(part): part for part in sorted(parts, key=lambda part: len(_messages(part)))}
    rollouts = sorted(longest_copy.values(), key=_creation_order)
    chain = _follow_links(rollouts[-1], longest_copy, find_rollout)
    messages = chain.inherited
    for part in rollouts:
        # A file that the chain passes by was reverted whole; where the chain is broken, that cannot be known.
        end = chain.ends.get(_rollout_id(part), -1 if chain.is_whole else None)
        for message in joined_copies(copies[_rollout_id(part)]):
            is_cut = end is not None and message.position >= end
            messages.append(replace(message, undone=True) if is_cut else message)
    return messages, chain.notices


def _follow_links(newest: Part, thread_rollouts: dict[str, Part], find_rollout: Finder | None) -> _Chain:
    """Follow each `history_base` back from the newest file, to learn how much of each earlier file was kept."""
    chain = _Chain({_rollout_id(newest): None})
    part, end = newest, None
    while base := part.links.base:
        name = names.plain_name(part.trace.path)
        if base in chain.ends or len(chain.ends) >= MAX_LINKS:
            chain.notices.append(
                notice("codex", "history_loop", f"{name}: its chain of earlier files does not end")
            )
            chain.is_whole = False
            break
        is_fork = base not in thread_rollouts and _leads_to_origin(part)
        if is_fork and find_rollout is None:
            break
        earlier = thread_rollouts.get(base) or (find_rollout(base) if find_rollout else None)
        if earlier is None:
            chain.notices.append(
                notice("codex", "history_missing", f"{name} continues {base}, which was not found")
            )
            chain.is_whole = is_fork
            break
        end = min((limit for limit in (end, part.links.base_end) if limit is not None), default=None)
        chain.ends[base] = end
        if base not in thread_rollouts:
            chain.notices += earlier.notices
            kept = (message for message in _messages(earlier) if end is None or message.position < end)
            chain.inherited[:0] = [replace(message, inherited=True) for message in kept]
        part = earlier
    return chain


def _leads_to_origin(part: Part) -> bool:
    """Return whether the part's link to a file outside the thread leads to the thread that it was forked from.

    A revert's link may instead lead to a file of its own thread that is lost.
    """
    origin = part.session.forked_from if part.session else ""
    return bool(origin) and (not _is_revert(part) or part.links.base == origin)
