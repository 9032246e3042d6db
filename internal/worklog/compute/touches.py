"""Judges presence: which records show that the person was there. docs/hours.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from worklog.core import paths
from worklog.core.clock import SECOND, Seconds
from worklog.core.ids import Key
from worklog.core.stretches import Stretch, Stretches
from worklog.model.evidence import Commit, Evidence
from worklog.model.project import Project
from worklog.model.rules import TimeRules
from worklog.model.session import label_at
from worklog.model.timeline import NEAR, PlacedSession, Stay, Timeline

_AFTER_A_TURN: Seconds = 60  # a commit this soon after one is still the agent's


class Touch(Struct, frozen=True, gc=False):
    start: Seconds
    end: Seconds
    project: Project
    kind: str  # "prompt", "action", or that of its evidence
    key: Key
    branch: str = ""
    ticket: str = ""  # once its day is settled
    is_exact: bool = (
        False  # its length is known, as a meeting's is, so it gets no padding and bridges no pause
    )


def touches(timeline: Timeline, rules: TimeRules) -> list[Touch]:
    in_sessions = [touch for placed in timeline.sessions for touch in session_touches(placed, rules)]
    near, lone = _commits_by_hand(timeline, in_sessions, rules)
    others = (
        _evidence_touch(record, project)
        for record, project in timeline.evidence
        if not isinstance(record, Commit) and (record.directory or not record.is_instant)
    )
    return [*in_sessions, *near, *(lone if rules.count_commits else ()), *others]


def _evidence_touch(record: Evidence, project: Project) -> Touch:
    return Touch(
        start=record.start // SECOND,
        end=record.end // SECOND,
        project=project,
        kind=record.kind,
        key=record.key,
        branch=record.branch,
        is_exact=not record.is_instant,
    )


def lone_commits(timeline: Timeline, counted: Iterable[Touch]) -> list[Touch]:
    """The touches that `count_commits` adds."""
    in_sessions = [touch for touch in counted if touch.kind in ("prompt", "action")]
    return _commits_by_hand(timeline, in_sessions, timeline.rules)[1]


def session_touches(placed: PlacedSession, rules: TimeRules) -> list[Touch]:
    session, key, longest = placed.session, placed.session.key, rules.max_turn * SECOND
    headless_too = rules.counts_headless(session.originator)
    return [
        Touch(
            each.at // SECOND,
            min(each.until, each.at + longest) // SECOND,
            placed.stay_at(each.at).project,
            kind,
            key,
            each.branch or label_at(session.branches, each.at),
        )
        for kind, records in (("prompt", session.prompts), ("action", session.actions))
        for each in records
        if headless_too or not each.headless
    ]


def turns(sessions: Iterable[PlacedSession]) -> Iterator[tuple[Stay, Stretch]]:
    """When an agent was at work, in seconds, once for each place that it was in during the turn."""
    for placed in sessions:
        for start, end in placed.session.turns:
            for stay in placed.stays(start, end):
                yield stay, (start // SECOND, end // SECOND)


def _commits_by_hand(
    timeline: Timeline, in_sessions: list[Touch], rules: TimeRules
) -> tuple[list[Touch], list[Touch]]:
    """Those that no agent made: the ones near a prompt or an action in their project, and the others."""
    if not (commits := timeline.evidence_of(Commit)):
        return [], []
    around: dict[Project, list[Stretch]] = defaultdict(list)
    for touch in in_sessions:
        around[touch.project].append((touch.start - NEAR // SECOND, touch.start + NEAR // SECOND))
    # An agent in one part of a repository can commit to another, and a project can have several repositories.
    busy: dict[Project | str, list[Stretch]] = defaultdict(list)
    for stay, turn in turns((*timeline.sessions, *timeline.unasked_sessions, *timeline.excluded_sessions)):
        busy[stay.project].append(turn)
        busy[stay.repository].append(turn)
    present = {project: Stretches(around[project]) for project in {project for _, project in commits}}
    working = {
        place: Stretches(busy[place]) for place in {place for pair in commits for place in _places(*pair)}
    }
    near, lone = [], []
    for commit, project in commits:
        at = commit.start // SECOND
        if any(working[place].meets(at - _AFTER_A_TURN, at) for place in _places(commit, project)):
            continue
        touch = _evidence_touch(commit, project)
        if at in present[project]:
            near.append(touch)
        else:
            lone.append(replace(touch, start=at - rules.commit_lead))
    return near, lone


def _places(commit: Commit, project: Project) -> tuple[Project | str, ...]:
    """An agent in a folder above the repository can commit to it too."""
    return project, *paths.lineage(paths.identity(commit.repository))
