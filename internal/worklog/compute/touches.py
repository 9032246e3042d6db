"""Judges presence: which records show that the person was there. docs/hours.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from worklog.clock import SECOND, Seconds
from worklog.model import Key, Project, Session
from worklog.rules import TimeRules
from worklog.stretches import Stretches
from worklog.timeline import NEAR, Timeline

TouchKind = Literal["prompt", "commit", "command"]

_AFTER_A_TURN: Seconds = 60  # a commit this soon after one is still the agent's


class Touch(NamedTuple):
    start: Seconds
    end: Seconds
    project: Project
    kind: TouchKind
    key: Key


def touches(timeline: Timeline, rules: TimeRules) -> list[Touch]:
    prompts = [touch for session, project in timeline.sessions for touch in _prompts(session, project, rules)]
    commands = (
        Touch(command.at // SECOND, command.at // SECOND, project, "command", ("shell", str(command.at)))
        for command, project in timeline.commands
        if command.cwd
    )
    return [*prompts, *_commits_by_hand(timeline, prompts), *commands]


def turns(sessions: Iterable[Session]) -> Stretches:
    """When an agent was at work, in seconds."""
    return Stretches((start // SECOND, end // SECOND) for session in sessions for start, end in session.turns)


def _prompts(session: Session, project: Project, rules: TimeRules) -> list[Touch]:
    key, longest, headless_too = (
        session.key,
        rules.max_turn * SECOND,
        rules.counts_headless(session.originator),
    )
    return [
        Touch(prompt.at // SECOND, min(prompt.until, prompt.at + longest) // SECOND, project, "prompt", key)
        for prompt in session.prompts
        if headless_too or not prompt.headless
    ]


def _commits_by_hand(timeline: Timeline, prompts: list[Touch]) -> Iterator[Touch]:
    """Those made near a prompt, and not by an agent."""
    if not timeline.commits:
        return
    near: dict[Project, list[tuple[Seconds, Seconds]]] = defaultdict(list)
    for prompt in prompts:
        near[prompt.project].append((prompt.start - NEAR // SECOND, prompt.start + NEAR // SECOND))
    sessions: dict[Project, list[Session]] = defaultdict(list)
    for session, project in (*timeline.sessions, *timeline.unasked_sessions, *timeline.excluded_sessions):
        sessions[project].append(session)
    projects = {project for _, project in timeline.commits}
    present = {project: Stretches(near[project]) for project in projects}
    working = {project: turns(sessions[project]) for project in projects}
    for commit, project in timeline.commits:
        at = commit.at // SECOND
        if at in present[project] and not working[project].meets(at - _AFTER_A_TURN, at):
            yield Touch(at, at, project, "commit", commit.key)
