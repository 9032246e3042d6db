"""Divides a project's time among its tickets. docs/tickets.md gives the rules.

touches   1  1      2   1
blocks    1111┄┄    22┄┄        each ticket's own, by the usual rules
                        1┄┄
spans     11111111112222111     the bridged pause goes to the earlier ticket
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from worklog.compute.hours import Block, Share, Span
from worklog.compute.overlaps import Owner, Segment, runs, segments
from worklog.core.clock import Seconds
from worklog.core.stretches import Stretches


def divide(shares: list[Share], by_ticket: dict[str, list[Block]]) -> Iterator[Span]:
    """One project's shares of one day, each cut into spans that fill it exactly. No ticket is one more ticket."""
    claimed = list(segments(_claims(by_ticket))) if len(by_ticket) > 1 else []
    for share in shares:
        if not (weights := list(_weights(share, claimed))):
            yield Span(share.day, share.start, share.end, share.project, ticket=next(iter(by_ticket)))
            continue
        whole, so_far, start = sum(weight for _, weight in weights), Fraction(), share.start
        for ticket, weight in weights:
            so_far += weight
            if (end := share.start + round((share.end - share.start) * so_far / whole)) > start:
                yield Span(share.day, start, end, share.project, ticket=ticket)
                start = end


def _claims(by_ticket: dict[str, list[Block]]) -> list[tuple[Seconds, Seconds, str]]:
    """Each ticket's blocks, and the pauses after them."""
    claims = [(block.start, block.end, ticket) for ticket, own in by_ticket.items() for block in own]
    ending: dict[Seconds, list[str]] = defaultdict(list)
    for _, end, ticket in claims:
        ending[end].append(ticket)
    pauses = pairwise(Stretches((start, end) for start, end, _ in claims))
    return claims + [
        (paused, resumed, ticket) for (_, paused), (resumed, _) in pauses for ticket in ending[paused]
    ]


def _weights(share: Share, claimed: list[Segment[str]]) -> Iterator[tuple[str, Fraction]]:
    """The tickets' exact seconds, in the order in which they are laid out."""
    for run in runs(_within(share.run[0].start, share.run[-1].end, claimed)):
        seconds: dict[str, Fraction] = defaultdict(Fraction)
        for of_tickets in run:
            for of_projects in _within(of_tickets.start, of_tickets.end, share.run):
                if share.project in of_projects.owners:
                    rivals = len(of_projects.owners) * len(of_tickets.owners)
                    for ticket in of_tickets.owners:
                        seconds[ticket] += Fraction(of_projects.end - of_projects.start, rivals)
        yield from seconds.items()


def _within(start: Seconds, end: Seconds, in_order: list[Segment[Owner]]) -> Iterator[Segment[Owner]]:
    for index in range(bisect_right(in_order, start, key=lambda segment: segment.end), len(in_order)):
        if (segment := in_order[index]).start >= end:
            return
        yield Segment(max(start, segment.start), min(end, segment.end), segment.owners)
