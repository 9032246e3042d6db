"""Cuts stretches that have owners, such as projects or tickets, into segments in which the owners stay the same."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Generic, TypeVar

from msgspec import Struct

from worklog.core.clock import Seconds
from worklog.model.project import Project

Owner = TypeVar("Owner", Project, str)


class Segment(Struct, Generic[Owner]):
    """A stretch of time throughout which the owners stay the same."""

    start: Seconds
    end: Seconds
    owners: list[Owner]  # sorted, and never empty


def segments(claims: Iterable[tuple[Seconds, Seconds, Owner]]) -> Iterator[Segment[Owner]]:
    """Cut claims, each a start, an end and an owner, wherever one begins or ends.

    The segments come in order, and time that nobody claims has none.
    """
    changes: dict[Seconds, list[tuple[Owner, int]]] = defaultdict(list)
    for start, end, owner in claims:
        changes[start].append((owner, 1))
        changes[end].append((owner, -1))
    open_claims: Counter[Owner] = Counter()
    for start, end in pairwise(sorted(changes)):
        for owner, step in changes[start]:
            open_claims[owner] += step
            if not open_claims[owner]:
                del open_claims[owner]
        if open_claims:
            yield Segment(start, end, sorted(open_claims))


def runs(in_order: Iterable[Segment[Owner]]) -> list[list[Segment[Owner]]]:
    """Group segments into runs: adjoining ones that all have several owners form one, and any other stands alone."""
    joined: list[list[Segment[Owner]]] = []
    for segment in in_order:
        before = joined[-1][-1] if joined else None
        follows_overlap = before is not None and before.end == segment.start and len(before.owners) > 1
        if follows_overlap and len(segment.owners) > 1:
            joined[-1].append(segment)
        else:
            joined.append([segment])
    return joined
