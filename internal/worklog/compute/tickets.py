"""Says which ticket each touch, span and event belongs to. docs/tickets.md gives the rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from worklog.compute.event_types import AnyEvent, EntryDay, EvidenceDay, SessionDay
from worklog.compute.hours import Block, Hours, Share, Span, blocks_by, joined
from worklog.compute.ticket_keys import TicketKeys
from worklog.compute.ticket_spans import divide
from worklog.compute.touches import Touch
from worklog.core import ranges
from worklog.core.clock import SECOND, Seconds
from worklog.core.ids import Key
from worklog.core.stretches import Stretches
from worklog.model import branch_names
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Commit
from worklog.model.project import Project
from worklog.model.timeline import NEAR, Timeline

_NEAR: Seconds = NEAR // SECOND
_start = attrgetter("start")


class Strand(NamedTuple):
    """What one piece of work did on one ticket and branch."""

    ticket: str
    branch: str
    seconds: Seconds  # that it would have earned alone
    is_replaced: bool  # wholly, by manual entries


class Tickets:
    """Each project's day is settled by itself, from no more around it than any range holds.

    `spans` are the hours' spans, cut by ticket.
    """

    def __init__(self, timeline: Timeline, hours: Hours) -> None:
        self._keys, self._rules = TicketKeys(timeline.ticket_rules), timeline.rules
        self._local_days, self._entered = ranges.local_days(timeline.range), hours.entered
        self._sessions = {placed.session.key: placed for placed in timeline.sessions}
        commits = timeline.evidence_of(Commit)
        self._evidence = {record.key: record for record, _ in timeline.evidence}
        self._commits_in: dict[Project, list[Commit]] = defaultdict(list)
        self._by_subject: dict[tuple[str, str], list[Commit]] = defaultdict(list)
        for commit, project in sorted(commits, key=lambda pair: (pair[0].start, pair[0].id)):
            self._commits_in[project].append(commit)
            self._by_subject[commit.repository, commit.text].append(commit)
        self._blocks_in: dict[Project, list[Block]] = defaultdict(list)
        for block in hours.blocks:
            self._blocks_in[block.project].append(block)
        self._exact_blocks_on: dict[tuple[date, Project], list[Block]] = defaultdict(list)
        for block in hours.exact_blocks:
            for day, _, _ in self._local_days.cut(block.start * SECOND, block.end * SECOND):
                self._exact_blocks_on[day, block.project].append(block)
        self._noteless, self._own = _noteless(timeline), cache(self._find_own)
        self._days: dict[tuple[date, Project], _Day] = {}
        self.spans = joined(sorted(self._spans(timeline, hours), key=_start))

    def _spans(self, timeline: Timeline, hours: Hours) -> Iterator[Span]:
        shares: dict[tuple[date, Project], list[Share]] = defaultdict(list)
        for share in hours.shares:
            shares[share.day, share.project].append(share)
        for (day, project), own in shares.items():
            yield from divide(own, self._day(day, project).blocks)
        entries = sorted((entry for entry, _ in timeline.entries), key=_start)
        for span in hours.spans:
            if span.manual:
                entry = entries[bisect_right(entries, span.start, key=lambda each: each.start // SECOND) - 1]
                yield replace(span, ticket=self._of_entry(entry), entered_billable=entry.billable)

    def strands(self, event: AnyEvent) -> list[Strand]:
        """Of a session, its share in one project."""
        start, end = event.start // SECOND, event.end // SECOND
        if isinstance(event, EntryDay):
            return [Strand(self._of_entry(event.entry), "", end - start, is_replaced=False)]
        day, is_replaced = self._day(event.day, event.project), self._is_replaced(start, end, event.project)
        if isinstance(event, EvidenceDay):
            return self._of_evidence(event, day, is_replaced=is_replaced)
        return self._of_session(event, day) or [
            Strand(self._own(event.key, event.branch, event.project), event.branch, 0, is_replaced)
        ]

    def blocks(self, day: date, project: Project, wanted: Callable[[str], bool]) -> list[Block]:
        """The wanted tickets' own, on that day."""
        settled = self._day(day, project)
        blocks = (block for ticket, own in settled.blocks.items() if wanted(ticket) for block in own)
        return sorted((b for b in blocks if b.start < settled.end and b.end >= settled.start), key=_start)

    def _of_evidence(self, event: EvidenceDay, day: "_Day", *, is_replaced: bool) -> list[Strand]:
        """Return the one strand of a record of evidence; none for an instant that earns nothing and is no commit."""
        record, start, end = event.evidence, event.start // SECOND, event.end // SECOND
        if isinstance(record, Commit):
            is_replaced = is_replaced or self._follows_replaced_work(start, event.project, day)
            return [Strand(self._of_commit(record, day), record.branch, 0, is_replaced)]
        if record.is_instant:
            return [
                Strand(touch.ticket, touch.branch, 0, is_replaced) for touch in day.by_key.get(event.key, ())
            ]
        seconds = end - start - self._entered.covered(start, end)
        return [Strand(self._of_stretch(event.key), record.branch, seconds, is_replaced)]

    def _of_stretch(self, key: Key) -> str:
        """Return the ticket of evidence that has a length: the one that it names, else its branch's or its words'."""
        record = self._evidence[key]
        keys = self._keys
        return keys.typed(record.ticket) or keys.in_branch(record.branch) or keys.in_text(record.text)

    def _of_session(self, event: SessionDay, day: "_Day") -> list[Strand]:
        own = (t for t in day.by_key.get(event.key, ()) if t.start < day.end and t.end >= day.start)
        strands = []
        for (ticket, branch), blocks in blocks_by(attrgetter("ticket", "branch"), own, self._rules).items():
            touches = (touch for block in blocks for touch in block.touches)
            stretches = ((max(block.start, day.start), min(block.end, day.end)) for block in blocks)
            seconds = sum(end - start for each in stretches for start, end in self._entered.outside(*each))
            is_replaced = all(self._is_replaced(touch.start, touch.end, event.project) for touch in touches)
            strands.append(Strand(ticket, branch, seconds, is_replaced))
        return strands

    def _is_replaced(self, start: Seconds, end: Seconds, project: Project) -> bool:
        """An entry of the same project that has no note corrects the time, and leaves the words."""
        end = max(end, start + 1)
        if any(self._entered.outside(start, end)):
            return False
        return project not in self._noteless or not self._noteless[project].covered(start, end)

    def _follows_replaced_work(self, at: Seconds, project: Project, day: "_Day") -> bool:
        """A commit outside all blocks, as at the end of a long turn, goes with the block before it."""
        blocks = self._blocks_in[project]
        index = bisect_right(blocks, at, key=_start)
        if not index or not day.start < (before := blocks[index - 1]).end <= at:
            return False
        return self._is_replaced(before.start, before.end, project)

    def _day(self, day: date, project: Project) -> "_Day":
        if (day, project) not in self._days:
            start, end = self._local_days.start_of(day) // SECOND, self._local_days.end_of(day) // SECOND
            self._days[day, project] = settled = _Day(start, end)
            touches = []
            for touch, block in self._touches_around(start, end, project):
                ticket = self._of_touch(touch, block, settled)
                touches.append(replace(touch, ticket=ticket) if ticket else touch)
                settled.add(touches[-1])
            settled.blocks = blocks_by(attrgetter("ticket"), touches, self._rules)
            for block in self._exact_blocks_on[day, project]:
                settled.blocks.setdefault(self._of_stretch(block.touches[0].key), []).append(block)
        return self._days[day, project]

    def _touches_around(
        self, start: Seconds, end: Seconds, project: Project
    ) -> Iterator[tuple[Touch, Block]]:
        """All that can bear on the time between, in order."""
        rules, blocks = self._rules, self._blocks_in[project]
        longest = max(rules.max_turn, rules.commit_lead if rules.count_commits else 0)
        first, last = start - longest - rules.idle_gap, end + rules.idle_gap
        since = bisect_left(blocks, first, key=attrgetter("end"))
        for block in blocks[since : bisect_right(blocks, last, key=_start)]:
            touches = block.touches
            for touch in touches[
                bisect_left(touches, first, key=_start) : bisect_right(touches, last, key=_start)
            ]:
                yield touch, block

    def _of_touch(self, touch: Touch, block: Block, day: "_Day") -> str:
        record = self._evidence.get(touch.key)
        if isinstance(record, Commit):
            return self._of_commit(record, day)
        if record and record.ticket:
            return self._keys.typed(record.ticket)
        if own := self._own(touch.key, touch.branch, touch.project):
            return own
        if not (commits := self._commits_in[touch.project]):
            return ""
        index = bisect_left(commits, touch.start * SECOND, key=_start)
        is_in_block = index < len(commits) and commits[index].start // SECOND <= min(
            block.end, day.end + _NEAR
        )
        return self._named_by(commits[index]) if is_in_block else ""

    def _find_own(self, key: Key, branch: str, project: Project) -> str:
        """A title tells of where its session started, so it names no ticket for another client."""
        if (ticket := self._keys.in_branch(branch)) or not (placed := self._sessions.get(key)):
            return ticket
        start = placed.project
        is_anothers = start != project and (start.excluded or start.client not in ("", project.client))
        return "" if is_anothers else self._keys.in_text(placed.session.title)

    def _named_by(self, commit: Commit) -> str:
        return self._keys.in_branch(commit.branch) or self._keys.in_text(commit.text)

    def _of_commit(self, commit: Commit, day: "_Day") -> str:
        """One that names none goes with what it squashes, or with the prompt before it on its branch."""
        if named := self._named_by(commit):
            return named
        if (subject := branch_names.without_pull_number(commit.text)) != commit.text:
            return self._of_squash(commit, subject, day)
        before = next(day.prompts_before(commit.start // SECOND, commit.branch), None)
        return self._own(before.key, before.branch, before.project) if before else ""

    def _of_squash(self, commit: Commit, subject: str, day: "_Day") -> str:
        """Its twin's; else that of the latest branch whose words it repeats; else that of the latest prompt."""
        for twin in reversed(self._by_subject[commit.repository, subject]):
            if day.start * SECOND - NEAR <= twin.start <= commit.start and (named := self._named_by(twin)):
                return named
        tickets = []
        for touch in day.prompts_before(commit.start // SECOND, branch=""):
            tickets.append(self._own(touch.key, touch.branch, touch.project))
            words = branch_names.words(touch.branch, tickets[-1])
            if words and all(word.casefold() in subject.casefold() for word in words):
                return tickets[-1]
        return tickets[0] if tickets else ""

    def _of_entry(self, entry: ManualEntry) -> str:
        return self._keys.typed(entry.ticket) or self._keys.in_text(entry.note)


class _Day:
    """One project's touches in and around a day, with their tickets."""

    def __init__(self, start: Seconds, end: Seconds) -> None:
        self.start, self.end = start, end
        self.blocks: dict[str, list[Block]] = {}  # by ticket
        self.by_key: dict[Key, list[Touch]] = defaultdict(list)
        self._prompts: list[Touch] = []
        self._prompts_by_branch: dict[str, list[Touch]] = defaultdict(list)

    def add(self, touch: Touch) -> None:
        self.by_key[touch.key].append(touch)
        if touch.kind in ("prompt", "action"):
            self._prompts.append(touch)
            self._prompts_by_branch[touch.branch].append(touch)

    def prompts_before(self, at: Seconds, branch: str) -> Iterator[Touch]:
        """Those of the last hour on that branch, latest first. An unknown branch may be any."""
        by_branch = self._prompts_by_branch
        prompts = (by_branch[branch] or by_branch[""]) if branch else self._prompts
        first, last = bisect_left(prompts, at - _NEAR, key=_start), bisect_right(prompts, at, key=_start)
        return (prompts[index] for index in reversed(range(first, last)))


def _noteless(timeline: Timeline) -> dict[Project, Stretches]:
    stretches: dict[Project, list[tuple[Seconds, Seconds]]] = defaultdict(list)
    for entry, project in timeline.entries:
        if project and not entry.note and entry.is_billable_in(project) == project.billable:
            stretches[project].append((entry.start // SECOND, entry.end // SECOND))
    return {project: Stretches(own) for project, own in stretches.items()}
