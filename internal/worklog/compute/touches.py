"""Judges presence: which records show that the person was there. docs/hours.md gives the rules.

An "action" is something that the person did in a session besides a prompt, such as an answer. "Evidence" is a
record of work that is no session, such as a commit or a meeting.
"""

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
_Scope = Project | str  # where an agent works: a project, or the identity of a repository or folder


class Touch(Struct, frozen=True, gc=False):
    """A sign that the person was at work in a project, at an instant or for a short stretch."""

    start: Seconds
    end: Seconds
    project: Project
    kind: str  # "prompt", "action", or that of its evidence
    key: Key  # of its session or evidence, which joins it to its event
    branch: str = ""
    ticket: str = ""  # set only in the copies that `Tickets` makes
    # Its length is known, as a meeting's is, so it gets no padding and bridges no pause.
    is_exact: bool = False


def touches(timeline: Timeline, rules: TimeRules) -> list[Touch]:
    """Return the touches that earn time: those of sessions, of commits by hand and of other evidence.

    A commit with no prompt or action near it counts only with `count_commits`. Other evidence counts if it has a
    directory or a length.
    """
    in_sessions = [touch for placed in timeline.sessions for touch in _session_touches(placed, rules)]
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
    """Return the touches that `count_commits` adds: commits by hand with no counted prompt or action near them."""
    in_sessions = [touch for touch in counted if touch.kind in ("prompt", "action")]
    _, lone = _commits_by_hand(timeline, in_sessions, timeline.rules)
    return lone


def _session_touches(placed: PlacedSession, rules: TimeRules) -> list[Touch]:
    """Return a touch for each of a session's prompts and actions that earns time.

    It lasts until its turn ends, but at most `max_turn`.
    """
    session, key, longest = placed.session, placed.session.key, rules.max_turn * SECOND
    headless_too = rules.counts_headless(session.originator)
    return [
        Touch(
            start=prompt.at // SECOND,
            end=min(prompt.until, prompt.at + longest) // SECOND,
            project=placed.stay_at(prompt.at).project,
            kind=kind,
            key=key,
            branch=prompt.branch or label_at(session.branches, prompt.at),
        )
        for kind, prompts in (("prompt", session.prompts), ("action", session.actions))
        for prompt in prompts
        if headless_too or not prompt.headless
    ]


def turns(sessions: Iterable[PlacedSession]) -> Iterator[tuple[Stay, Stretch]]:
    """Yield each turn of the sessions, in seconds, once for each directory ("stay") that it was in meanwhile."""
    for placed in sessions:
        for start, end in placed.session.turns:
            for stay in placed.stays(start, end):
                yield stay, (start // SECOND, end // SECOND)


def _commits_by_hand(
    timeline: Timeline, in_sessions: list[Touch], rules: TimeRules
) -> tuple[list[Touch], list[Touch]]:
    """Return touches for the commits that no agent made: those near a prompt or an action, and the lone ones.

    A commit is an agent's if it was made during a turn in one of its scopes, or just after. One by hand is near if its
    project has a prompt or an action within `NEAR`. A lone one's touch starts `commit_lead` before it.
    """
    if not (commits := timeline.evidence_of(Commit)):
        return [], []
    around_prompts: dict[Project, list[Stretch]] = defaultdict(list)
    for touch in in_sessions:
        around_prompts[touch.project].append((touch.start - NEAR // SECOND, touch.start + NEAR // SECOND))
    person_present = {
        project: Stretches(around_prompts[project]) for project in {project for _, project in commits}
    }
    agent_working = _turns_by_scope(timeline, {scope for pair in commits for scope in _scopes(*pair)})
    near, lone = [], []
    for commit, project in commits:
        at = commit.start // SECOND
        if any(agent_working[scope].meets(at - _AFTER_A_TURN, at) for scope in _scopes(commit, project)):
            continue
        touch = _evidence_touch(commit, project)
        if at in person_present[project]:
            near.append(touch)
        else:
            lone.append(replace(touch, start=at - rules.commit_lead))
    return near, lone


def _scopes(commit: Commit, project: Project) -> tuple[_Scope, ...]:
    """Return where an agent could have made a commit from: its project, its repository and the folders above that."""
    return project, *paths.lineage(paths.identity(commit.repository))


def _turns_by_scope(timeline: Timeline, scopes: set[_Scope]) -> dict[_Scope, Stretches]:
    """Return when any agent was at work in each scope, whether or not its session counts."""
    turns_in: dict[_Scope, list[Stretch]] = defaultdict(list)
    # An agent in one part of a repository can commit to another, and a project can have several repositories.
    for stay, turn in turns((*timeline.sessions, *timeline.unasked_sessions, *timeline.excluded_sessions)):
        turns_in[stay.project].append(turn)
        turns_in[stay.repository].append(turn)
    return {scope: Stretches(turns_in[scope]) for scope in scopes}
