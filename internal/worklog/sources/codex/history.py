"""Joins the files of a reverted or forked thread into one conversation."""

from collections.abc import Callable

from msgspec.structs import replace

from worklog.errors import RunError
from worklog.model import Message, Notice, notice
from worklog.sources.agent import Parsed, joined_copies
from worklog.sources.codex import names

MAX_LINKS = 1000


def _messages(part: Parsed) -> list[Message]:
    return part.session.messages if part.session else []


def _rollout(part: Parsed) -> str:
    return names.rollout_id(names.plain_name(part.trace.path))


def _age(part: Parsed) -> tuple[int, int, str]:
    """Oldest first: the thread's first file, then its reverts as they were made."""
    rollout, name = _rollout(part), names.plain_name(part.trace.path)
    is_revert = rollout != names.thread_id(name)
    return is_revert, names.uuid7_time(rollout) or 0, name


def join(
    parts: list[Parsed], outside: Callable[[str], Parsed | None] | None, notices: list[Notice]
) -> list[Message]:
    """`outside` finds another thread's rollout by its id, if inherited history is wanted."""
    for part in parts:
        if part.links.stranger:
            raise RunError(
                f"{names.plain_name(part.trace.path)} holds the session_meta of another thread "
                f"({part.links.stranger}) after its own turns began, so its messages cannot be told apart."
            )
    longest_copy = {_rollout(part): part for part in sorted(parts, key=lambda part: len(_messages(part)))}
    own = sorted(longest_copy.values(), key=_age)
    ends, inherited, whole = _chain(own[-1], longest_copy, outside, notices)
    copies: dict[str, list[Parsed]] = {}
    for part in parts:
        copies.setdefault(_rollout(part), []).append(part)
    messages = inherited
    for part in own:
        # A file that the chain passes by was reverted whole; where the chain is broken, that cannot be known.
        end = ends.get(_rollout(part), -1 if whole else None)
        for message in joined_copies(copies[_rollout(part)]):
            cut = end is not None and message.position >= end
            messages.append(replace(message, undone=True) if cut else message)
    return messages


def _chain(
    tip: Parsed, own: dict[str, Parsed], outside: Callable[[str], Parsed | None] | None, notices: list[Notice]
) -> tuple[dict[str, int | None], list[Message], bool]:
    """Where each linked file's retained history ends, what is inherited, and whether no link failed."""
    ends: dict[str, int | None] = {_rollout(tip): None}
    inherited: list[Message] = []
    part, end = tip, None
    while base := part.links.base:
        name = names.plain_name(part.trace.path)
        if base in ends or len(ends) >= MAX_LINKS:
            notices.append(
                notice("codex", "history_loop", f"{name}: its chain of earlier files does not end")
            )
            return ends, inherited, False
        # With only the thread's first file left to explain, a link that leaves the thread is a fork's.
        is_fork = base not in own and part.session is not None and bool(part.session.forked_from)
        is_fork = is_fork and (not _age(part)[0] or base == (part.session and part.session.forked_from))
        if is_fork and outside is None:
            break
        earlier = own.get(base) or (outside(base) if outside else None)
        if earlier is None:
            notices.append(
                notice("codex", "history_missing", f"{name} continues {base}, which was not found")
            )
            return ends, inherited, is_fork
        ends[base] = end = min(
            (limit for limit in (end, part.links.base_end) if limit is not None), default=None
        )
        if base not in own:
            kept = (message for message in _messages(earlier) if end is None or message.position < end)
            inherited[:0] = [replace(message, inherited=True) for message in kept]
        part = earlier
    return ends, inherited, True
