"""Says why a block of the calendar counts, or why it does not.

A "block" of the hours is one project's touches, joined across short pauses. A row is what is left of such blocks once
parallel work is shared out and tickets are told apart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from worklog.compute.billing import blocks_behind
from worklog.compute.hours import Block, Share, Span
from worklog.core import clock, ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.stretches import Stretch, Stretches
from worklog.model.agent_turns import turns
from worklog.model.project import Project
from worklog.operations.review.listing import ListedRow, project_id
from worklog.publish.timesheet import LiveTimesheet
from worklog.render import words
from worklog.results.review.week import Sign

_MOST_NAMED = 6
_NOUNS = {"action": "answer", "editing": "stretch of editing"}
_PLURALS = {"stretch of editing": "stretches of editing"}
_OF_ENTRIES = {
    "entered": "It is entered in your manual file, so it stands whatever the evidence says.",
    "elsewhere": "It is entered in the manual file of another machine, or in one that is gone.",
    "removed": "This time was removed. Nothing counts here, whatever the evidence says.",
}


class Explained(NamedTuple):
    reasons: list[str]
    signs: list[int]  # indexes among the day's


class Reasons:
    """Explains the rows of one live timesheet. It holds its blocks, shares and signs by day and project."""

    def __init__(self, live: LiveTimesheet, signs: dict[date, list[Sign]]) -> None:
        self._live, self._rules, hours = live, live.timeline.rules, live.visible.hours
        local_days = ranges.local_days(live.timeline.range)
        self._blocks: dict[tuple[date, Project], list[Block]] = defaultdict(list)
        for block in hours.all_blocks:
            for day, _, _ in local_days.cut(block.start * SECOND, block.end * SECOND):
                self._blocks[day, block.project].append(block)
        self._shares: dict[tuple[date, Project], list[Share]] = defaultdict(list)
        for share in hours.shares:
            self._shares[share.day, share.project].append(share)
        self._signs = signs
        self._signs_in: dict[tuple[date, str], list[tuple[int, Sign]]] = defaultdict(list)
        for day, days_signs in signs.items():
            for index, sign in enumerate(days_signs):
                if sign.lane in ("touch", "meeting"):
                    self._signs_in[day, sign.project].append((index, sign))
        self._sentences: dict[int, str] = {}  # by the `id` of a block, which may be behind many rows
        shown_turns = (turn for stay, turn in turns(live.timeline.sessions) if live.gate.shows(stay.project))
        self._agent_time = Stretches(shown_turns)

    def explain(self, row: ListedRow, day: date, part: Stretch) -> Explained:
        """Explain the `part` of a row that lies on one day."""
        if row.kind == "inferred" and row.project:
            span = Span(day, *part, row.project)
            blocks = sorted(blocks_behind(span, self._blocks[day, row.project]), key=lambda one: one.start)
            reasons = [*dict.fromkeys(map(self._of_block, blocks)), *self._of_sharing(span)]
            own_blocks = self._live.visible.tickets.blocks(day, row.project, row.entry.ticket.__eq__)
            behind = blocks_behind(span, own_blocks) if own_blocks else blocks
            return Explained(
                reasons, _signs_behind(span, behind, self._signs_in[day, project_id(row.project)])
            )
        signs = self._signs[day]
        indexes = [index for index, sign in enumerate(signs) if _is_during(sign, *part)]
        if row.kind == "proposal":
            return Explained(list(self._of_proposal(part, [signs[index] for index in indexes])), indexes)
        return Explained([_OF_ENTRIES[row.kind]], indexes)

    def _of_block(self, block: Block) -> str:
        if id(block) not in self._sentences:
            self._sentences[id(block)] = self._sentence_on(block)
        return self._sentences[id(block)]

    def _sentence_on(self, block: Block) -> str:
        gap, times = clock.duration_text(self._rules.idle_gap), self._times(block.start, block.end)
        if block.is_bridge:
            return f"{times}: a pause of at most {gap} goes to the project before it."
        if block.touches[0].is_exact:
            return f"{times}: a {block.touches[0].kind} counts for exactly its length."
        counts = Counter(_NOUNS.get(touch.kind, touch.kind) for touch in block.touches)
        listed = _listed([_counted(count, noun) for noun, count in counts.most_common()])
        joined = f", with no pause of over {gap}" if len(block.touches) > 1 else ""
        padding = f", and {clock.duration_text(self._rules.padding)} added at the end"
        return f"{times}: {listed}{joined}{padding if self._rules.padding else ''}."

    def _of_sharing(self, span: Span) -> Iterator[str]:
        """Yield a sentence for each stretch that the span's project shared with others."""
        for share in self._shares[span.day, span.project]:
            if len(share.run[0].owners) > 1 and share.start < span.end and span.start < share.end:
                others = {owner for segment in share.run for owner in segment.owners} - {span.project}
                names = sorted({self._name(project) for project in others})
                yield (
                    f"{self._times(share.run[0].start, share.run[-1].end)} is shared with {_listed(names)}, as no "
                    f"minute counts twice. This project gets {words.duration(share.end - share.start)} of it."
                )

    def _name(self, project: Project) -> str:
        return self._live.visible.project(project).label if self._live.gate.shows(project) else "other work"

    def _of_proposal(self, part: Stretch, signs: list[Sign]) -> Iterator[str]:
        start, end = part
        doubted = {sign.lane for sign in signs if not sign.earns and sign.kind != "commit"}
        if "meeting" in doubted:
            yield "This meeting does not count: you have not accepted it, or no rule gives it one client."
        elif any(touch.start < end and start <= touch.end for touch in self._live.visible.hours.withheld):
            yield "This does not count, as it came at a fixed beat, like a scheduler's."
        else:
            yield "This pause left no sign of you. Claim it if you were reading, thinking or talking."
        if agent_seconds := self._agent_time.covered(start, end):
            yield f"An agent was at work for {words.duration(agent_seconds)} of it."
        if (at_keyboard := self._live.visible.seconds_at_keyboard(start, end)) is not None:
            yield f"You were at the keyboard for {words.duration(at_keyboard)} of it."

    def _times(self, start: Seconds, end: Seconds) -> str:
        return "–".join(words.time_of_day(at * SECOND, self._live.timeline.range.tz) for at in (start, end))


def _is_during(sign: Sign, start: Seconds, end: Seconds) -> bool:
    """Tell whether a sign is a touch that begins in a stretch, or a meeting that overlaps it."""
    if sign.lane == "meeting":
        return sign.start < end and start < sign.end
    return sign.lane == "touch" and start <= sign.start < end


def _signs_behind(span: Span, blocks: list[Block], signs: list[tuple[int, Sign]]) -> list[int]:
    """Return the indexes of the blocks' touches, and of the commits during the span that are no touches."""
    touches = [touch for block in blocks for touch in block.touches]
    # A commit is at its touch's end, as that may reach back.
    times = {(touch.kind, touch.end if touch.kind == "commit" else touch.start) for touch in touches}
    return [
        index
        for index, sign in signs
        if (sign.kind, sign.start) in times
        or (sign.kind != "prompt" and _is_during(sign, span.start, span.end))
    ]


def _counted(count: int, noun: str) -> str:
    return f"{count} {_PLURALS[noun]}" if count > 1 and noun in _PLURALS else words.count(count, noun)


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
