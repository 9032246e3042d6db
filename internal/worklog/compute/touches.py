"""Judges presence: which records show that the person was there. docs/hours.md gives the rules.

An "action" is something that the person did in a session besides a prompt, such as an answer. "Evidence" is a
record of work that is no session, such as a commit or a meeting.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import compress, pairwise
from operator import attrgetter

from msgspec.structs import replace

from worklog.compute.beats import with_beats
from worklog.compute.pace import Pace
from worklog.core.clock import SECOND, Seconds
from worklog.core.ids import Key
from worklog.core.stretches import Stretch, Stretches
from worklog.model.agent_turns import AgentTurns
from worklog.model.evidence import Commit, Evidence
from worklog.model.project import Project
from worklog.model.rules import TimeRules
from worklog.model.session import label_at
from worklog.model.timeline import NEAR, PlacedSession, Timeline
from worklog.model.touch import ALONE_WITHIN, Touch

_AFTER_A_TURN: Seconds = 60  # a commit this soon after one is still the agent's
_NEAR: Seconds = NEAR // SECOND
_DIGITS = re.compile(r"\d+")


def touches(timeline: Timeline, rules: TimeRules) -> list[Touch]:
    """Return the touches of sessions, of commits by hand and of other evidence that has a directory or a length.

    All earn time, but for those that are withheld.
    """
    in_sessions = _in_sessions(timeline.sessions, rules)
    others = (
        _evidence_touch(record, project)
        for record, project in timeline.evidence
        if not isinstance(record, Commit) and (record.directory or record.is_exact)
    )
    return [*in_sessions, *_of_commits(timeline, in_sessions, rules), *others]


def _evidence_touch(record: Evidence, project: Project) -> Touch:
    return Touch(
        start=record.start // SECOND,
        end=record.end // SECOND,
        project=project,
        kind=record.kind,
        key=record.key,
        branch=record.branch,
        is_exact=record.is_exact,
    )


def _in_sessions(sessions: Iterable[PlacedSession], rules: TimeRules) -> list[Touch]:
    """Return a touch for each of the person's prompts and actions. It lasts until its turn ends, or for `max_turn`."""
    in_sessions = []
    by_session: dict[Key, list[Touch]] = defaultdict(list)
    by_repository: dict[str, list[Touch]] = defaultdict(list)
    for placed in sessions:
        session, key, pace = placed.session, placed.session.key, Pace(placed.session, rules)
        for kind, prompts in (("prompt", session.prompts), ("action", session.actions)):
            for prompt in filter(pace.is_persons, prompts):
                stay = placed.stay_at(prompt.at)
                touch = Touch(
                    start=prompt.at // SECOND,
                    end=prompt.until // SECOND,
                    project=stay.project,
                    kind=kind,
                    key=key,
                    branch=prompt.branch or label_at(session.branches, prompt.at),
                )
                in_sessions.append(touch)
                if kind == "prompt":
                    by_session[key].append(touch)
                    by_repository[stay.repository].append(touch)
    if not rules.is_first_edition:
        in_sessions = with_beats(in_sessions, _prompt_groups(by_session.values(), by_repository.values()))
    # Cut only now, as a loop's pause begins at its turn's real end.
    return [
        replace(touch, end=touch.start + rules.max_turn)
        if touch.end - touch.start > rules.max_turn
        else touch
        for touch in in_sessions
    ]


def _prompt_groups(
    by_session: Collection[list[Touch]], by_repository: Iterable[list[Touch]]
) -> Iterator[list[Touch]]:
    """Yield each group of prompts in which to look for a beat. Projects are none, so that no rule changes the total.

    Some schedulers open a session for each run. The person's own chats in that repository would hide such a beat, so
    the prompts that are alone in their sessions form a group too.
    """
    yield from by_session
    alone = {id(touch) for prompts in by_session for touch in _alone_in_session(prompts)}
    for prompts in by_repository:
        yield prompts
        yield [touch for touch in prompts if id(touch) in alone]


def _alone_in_session(prompts: list[Touch]) -> Iterator[Touch]:
    in_order = sorted(prompts, key=attrgetter("start"))
    is_apart = [
        True,
        *(later.start - earlier.start > ALONE_WITHIN for earlier, later in pairwise(in_order)),
        True,
    ]
    return compress(in_order, map(all, pairwise(is_apart)))


def _of_commits(timeline: Timeline, in_sessions: list[Touch], rules: TimeRules) -> list[Touch]:
    """Return the touches of the commits by hand. Those that are withheld bear on no others."""
    if not (by_hand := _commits_by_hand(timeline, rules)):
        return []
    around_prompts: dict[Project, list[Stretch]] = defaultdict(list)
    for touch in in_sessions:
        if not touch.is_withheld:
            around_prompts[touch.project].append((touch.start - _NEAR, touch.start + _NEAR))
    series: dict[tuple[Project, bool], list[Touch]] = defaultdict(list)
    for touch in sorted(by_hand, key=attrgetter("start")):
        series[touch.project, touch.is_withheld].append(touch)
    unjudged = {commit.key for commit, _ in timeline.evidence_of(Commit) if commit.unjudged}
    return [
        touch
        for (project, _), commits in series.items()
        for touch in _with_leads(commits, Stretches(around_prompts[project]), rules, unjudged=unjudged)
    ]


def _commits_by_hand(timeline: Timeline, rules: TimeRules) -> list[Touch]:
    """Return an instant for each commit that bears no machine's mark, and was not made during a turn or just after."""
    if not (commits := [pair for pair in timeline.evidence_of(Commit) if not pair[0].by_machine]):
        return []
    agent_turns = AgentTurns(timeline)
    by_hand: dict[str, list[Touch]] = defaultdict(list)
    unmarked: dict[str, list[Touch]] = defaultdict(list)
    alike: dict[tuple[str, str], list[Touch]] = defaultdict(list)  # their subjects differ only in numbers
    for commit, project in commits:
        touch = _evidence_touch(commit, project)
        unmarked[commit.repository].append(touch)
        alike[commit.repository, _DIGITS.sub("", commit.text)].append(touch)
        if not agent_turns.meet(
            touch.start - _AFTER_A_TURN, touch.end, project=project, root=commit.repository
        ):
            by_hand[commit.repository].append(touch)
    instants = [touch for in_repository in by_hand.values() for touch in in_repository]
    if rules.is_first_edition:
        return instants
    # All are searched, so that no commit of an agent's or the person's, nor a turn over one, hides a beat.
    return with_beats(instants, [*by_hand.values(), *unmarked.values(), *alike.values()])


def _with_leads(
    commits: list[Touch], around_prompts: Stretches, rules: TimeRules, *, unjudged: set[Key]
) -> Iterator[Touch]:
    """Yield the touches that one project's commits by hand, given in order, earn under `count_commits`.

    The `unjudged` ones may be a machine's, so far from prompts they count only on request.
    """
    previous = None
    for commit in commits:
        if commit.key in unjudged and not (rules.count_commits or commit.start in around_prompts):
            continue
        follows_another = previous is not None and 0 < commit.start - previous.start <= _NEAR
        previous = commit
        if commit.start in around_prompts:
            yield commit
        elif rules.count_commits or (rules.count_commits is None and follows_another):
            yield replace(commit, start=commit.start - rules.commit_lead)
        elif rules.count_commits is None:
            yield commit
