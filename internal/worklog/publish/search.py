"""Searches the published text, so that no search tells of a secret or of a hidden project."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import chain

from worklog.compute import days as raw
from worklog.compute.event_types import SessionDay, evidence_of
from worklog.core import paths, ranges, text_search
from worklog.core.clock import SECOND, Seconds
from worklog.core.ids import Key
from worklog.model.evidence import Commit
from worklog.model.project import Project
from worklog.model.session import Prompt
from worklog.model.timeline import NEAR, Timeline
from worklog.publish.gate import Gate
from worklog.publish.visible_days import VisibleDays
from worklog.results import events
from worklog.results.report import Work
from worklog.results.search import Hit, MatchedField, Search

_AROUND = 60  # the characters of a prompt that are shown on each side of the match


def search(timeline: Timeline, gate: Gate, text: str) -> Search:
    searcher = _Searcher(timeline, gate, text)
    return Search(
        range=timeline.range,
        hits=[
            hit for day in searcher.shown.days for own in day.projects for hit in searcher.hits(day.date, own)
        ],
        include_prompts=timeline.include_prompts,
        notices=gate.notices(timeline.notices),
    )


class _Searcher:
    def __init__(self, timeline: Timeline, gate: Gate, text: str) -> None:
        self.shown, self._gate, self._text = VisibleDays(timeline, gate), gate, text
        # Those that match before they are masked.
        self._prompts: dict[tuple[Key, date, Project], list[str]] = {}
        local_days, (start, end) = ranges.local_days(timeline.range), ranges.bounds(timeline.range)
        self._starts_on_tickets = cache(self._find_starts)
        for placed in timeline.sessions if timeline.include_prompts else ():
            for prompt in placed.session.prompts + placed.session.actions:
                if start <= prompt.at < end and text_search.match_position(text, prompt.text):
                    place = (
                        placed.session.key,
                        local_days.date_of(prompt.at),
                        placed.stay_at(prompt.at).project,
                    )
                    if self._is_on_the_tickets(prompt, *place):
                        self._prompts.setdefault(place, []).append(prompt.text)

    def _is_on_the_tickets(self, prompt: Prompt, key: Key, day: date, project: Project) -> bool:
        return not self._gate.filter.tickets or (key, prompt.at // SECOND) in self._starts_on_tickets(
            day, project
        )

    def _find_starts(self, day: date, project: Project) -> set[tuple[Key, Seconds]]:
        blocks = self.shown.tickets.blocks(day, project, self._gate.filter.shows_ticket)
        return {(touch.key, touch.start) for block in blocks for touch in block.touches}

    def hits(self, day: date, own: raw.ProjectDay) -> list[Hit]:
        """Each text once for each session, or all of a branch's commits would repeat its name."""
        distinct: dict[tuple[str, str], Hit] = {}
        for work in own.work:
            if hit := self._hit(work, day, own):
                distinct.setdefault((hit.text, hit.session), hit)
        named = {hit.session for hit in distinct.values() if hit.source != "git"}
        return [
            hit
            for hit in distinct.values()
            if hit.field == "commit" or hit.source != "git" or hit.session not in named
        ]

    def _hit(self, work: raw.Work, day: date, own: raw.ProjectDay) -> Hit | None:
        published = self.shown.work(work)
        # The title of a session that has no name is its first prompt.
        has_name = not isinstance(work.event, SessionDay) or bool(work.event.session.title)
        for field, text in chain(_fields(published, has_name), self._in_prompts(work)):
            if place := text_search.match_position(self._text, text):
                return Hit(
                    day=day,
                    project=self.shown.project(own.project),
                    field=field,
                    text=text_search.composed(text),
                    place=place,
                    session=self._gate.line(_session_of(work, own)),
                    source=published.event.source,
                    ref=published.event.ref,
                )
        return None

    def _in_prompts(self, work: raw.Work) -> Iterator[tuple[MatchedField, str]]:
        for prompt in self._prompts.get((work.event.key, work.event.day, work.event.project), ()):
            # Masked whole: a secret cut in half would not be recognised.
            masked = text_search.composed(" ".join(self._gate.text(prompt).split()))
            if place := text_search.match_position(self._text, masked):
                first, last = max(0, place[0] - _AROUND), place[1] + _AROUND
                yield "prompt", "…" * (first > 0) + masked[first:last] + "…" * (last < len(masked))
                return


def _fields(work: Work, has_name: bool) -> Iterator[tuple[MatchedField, str]]:
    event = work.event
    if event.is_named and has_name:
        kinds: dict[type[events.Event], MatchedField] = {
            events.CommitEvent: "commit",
            events.ManualEvent: "note",
        }
        yield kinds.get(type(event), "title"), event.title
    yield from (("ticket", strand.ticket) for strand in work.strands)
    yield from (("branch", strand.branch) for strand in work.strands)
    if isinstance(event, events.SessionEvent):
        yield "branch", event.branch
    # The folders above the project would match every file.
    top = paths.portable(event.directory) + "/"
    yield from (("file", paths.portable(path).removeprefix(top)) for path in work.files)


def _session_of(work: raw.Work, own: raw.ProjectDay) -> str:
    event = work.event
    if isinstance(event, SessionDay):
        return event.session.id
    if not (commit := evidence_of(event, Commit)):
        return ""
    sessions = (other.event for other in own.work if isinstance(other.event, SessionDay))
    around = [each for each in sessions if each.start <= event.start <= each.end + NEAR]
    best = max(
        around,
        key=lambda each: (each.branch == commit.branch, event.start <= each.end, each.start),
        default=None,
    )
    return best.session.id if best else ""
