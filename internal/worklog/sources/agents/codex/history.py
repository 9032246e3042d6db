"""Joins the files of a reverted or forked thread into one conversation."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from worklog.core.errors import RunError
from worklog.core.notices import Notice, notice
from worklog.model.session import Message
from worklog.sources.agents.abilities import joined_copies
from worklog.sources.agents.agent import Parsed
from worklog.sources.agents.codex import names
from worklog.sources.agents.codex.links import RolloutLinks

MAX_LINKS = 1000

Part = Parsed[RolloutLinks]
Finder = Callable[[str], Part | None]  # reads another thread's rollout, given its id


class _Chain(Struct):
    """What following each file's link to the one before it gave."""

    ends: dict[str, int | None]  # where each linked file's retained history ends
    inherited: list[Message] = []
    notices: list[Notice] = []
    is_whole: bool = True


def _messages(part: Part) -> list[Message]:
    return part.session.messages if part.session else []


def _rollout(part: Part) -> str:
    return names.rollout_id(names.plain_name(part.trace.path))


def _is_revert(part: Part) -> bool:
    return _rollout(part) != names.thread_id(names.plain_name(part.trace.path))


def _age(part: Part) -> tuple[bool, int, str]:
    """Oldest first: the thread's first file, then its reverts as they were made."""
    return _is_revert(part), names.uuid7_time(_rollout(part)) or 0, names.plain_name(part.trace.path)


def join(parts: Sequence[Part], outside: Finder | None) -> tuple[list[Message], list[Notice]]:
    """`outside` is given if inherited history is wanted."""
    copies: dict[str, list[Part]] = {}
    for part in parts:
        if part.links.stranger:
            raise RunError(
                f"{names.plain_name(part.trace.path)} holds the session_meta of another thread "
                f"({part.links.stranger}) after its own turns began, so its messages cannot be told apart."
            )
        copies.setdefault(_rollout(part), []).append(part)
    longest_copy = {_rollout(part): part for part in sorted(parts, key=lambda part: len(_messages(part)))}
    own = sorted(longest_copy.values(), key=_age)
    chain = _follow_links(own[-1], longest_copy, outside)
    messages = chain.inherited
    for part in own:
        # A file that the chain passes by was reverted whole; where the chain is broken, that cannot be known.
        end = chain.ends.get(_rollout(part), -1 if chain.is_whole else None)
        for message in joined_copies(copies[_rollout(part)]):
            is_cut = end is not None and message.position >= end
            messages.append(replace(message, undone=True) if is_cut else message)
    return messages, chain.notices


def _follow_links(tip: Part, own: dict[str, Part], outside: Finder | None) -> _Chain:
    chain = _Chain({_rollout(tip): None})
    part, end = tip, None
    while base := part.links.base:
        name = names.plain_name(part.trace.path)
        if base in chain.ends or len(chain.ends) >= MAX_LINKS:
            chain.notices.append(
                notice("codex", "history_loop", f"{name}: its chain of earlier files does not end")
            )
            chain.is_whole = False
            break
        is_fork = base not in own and _leads_to_origin(part)
        if is_fork and outside is None:
            break
        earlier = own.get(base) or (outside(base) if outside else None)
        if earlier is None:
            chain.notices.append(
                notice("codex", "history_missing", f"{name} continues {base}, which was not found")
            )
            chain.is_whole = is_fork
            break
        end = min((limit for limit in (end, part.links.base_end) if limit is not None), default=None)
        chain.ends[base] = end
        if base not in own:
            chain.notices += earlier.notices
            kept = (message for message in _messages(earlier) if end is None or message.position < end)
            chain.inherited[:0] = [replace(message, inherited=True) for message in kept]
        part = earlier
    return chain


def _leads_to_origin(part: Part) -> bool:
    """Whether a link that leaves the thread is a fork's. A revert's may instead lead to a file that is lost."""
    origin = part.session.forked_from if part.session else ""
    return bool(origin) and (not _is_revert(part) or part.links.base == origin)
