"""What a thread's session_meta says about it."""

import re

from worklog.core import paths
from worklog.model.session import Session
from worklog.sources.agents.codex.lines import Payload
from worklog.sources.reading.records import table, text

DRIVEN_BY_AGENTS = ("Claude Code",)  # originators


def describe(session: Session, meta: Payload) -> None:
    git = table(meta.git)
    session.id = text(meta.id) or session.id
    session.cwd = text(meta.cwd)
    # Without any user or password, which the cache must not hold.
    session.remote = re.sub(r"(?i)^([a-z+]+://)?[^/@]*@", r"\1", text(git.get("repository_url")).strip())
    session.originator, session.cli_version = text(meta.originator), text(meta.cli_version)
    session.forked_from, session.parent = text(meta.forked_from_id), text(meta.parent_thread_id)
    if branch := text(git.get("branch")):
        session.branches.append((0, branch))
    describe_source(session, meta.source)


def follow_branch(session: Session, at: int, cwd: str) -> None:
    """Only the branch at the start is recorded, and it says nothing of another place."""
    if session.branches and session.cwd and cwd:
        is_at_start = cwd == session.cwd or paths.portable(session.cwd) in paths.lineage(paths.portable(cwd))
        if (branch := session.branches[0][1] if is_at_start else "") != session.branches[-1][1]:
            session.branches.append((at, branch))


def describe_source(session: Session, source: object) -> None:
    kinds = table(source)
    session.entry_point = text(source) or next(iter(kinds), "")
    if "subagent" in kinds or "internal" in kinds:
        spawn = table(kinds.get("subagent")).get("thread_spawn")
        session.parent = session.parent or text(table(spawn).get("parent_thread_id"))
        session.delegated, session.internal = True, spawn is None
    session.delegated = session.delegated or bool(session.parent)
    # An MCP client is another agent, not a person.
    session.headless = source in ("exec", "mcp") or session.originator in ("codex_exec", *DRIVEN_BY_AGENTS)
