"""The ledger holds no secret: activity is masked on its way in."""

from msgspec.structs import replace

from worklog.masking import Masker, printable
from worklog.model import Activity, Session
from worklog.session_fields import map_text


def masked(live: Activity, mask: Masker) -> Activity:
    line = mask.line
    return Activity(
        sessions=_sessions(live.sessions, mask),
        commits=[
            replace(
                c,
                subject=line(c.subject),
                repository=line(c.repository),
                origin=line(c.origin),
                folders=tuple(map(line, c.folders)),
                worktree=line(c.worktree),
            )
            for c in live.commits
        ],
        commands=[
            replace(c, text=mask.text(c.text), cwd=line(c.cwd), repository=line(c.repository))
            for c in live.commands
        ],
        entries=[
            replace(e, project=line(e.project), client=line(e.client), note=line(e.note))
            for e in live.entries
        ],
    )


def masked_again(stored: Activity, mask: Masker) -> Activity:
    """The user may have added a pattern since it was saved."""
    return replace(
        stored,
        sessions=_sessions(stored.sessions, mask),
        commits=[replace(commit, subject=mask.line(commit.subject)) for commit in stored.commits],
        commands=[replace(command, text=mask.text(command.text)) for command in stored.commands],
    )


def _sessions(sessions: list[Session], mask: Masker) -> list[Session]:
    # Ids are not masked, as sessions are joined by them.
    return [map_text(session, name=mask.line, prose=mask.text, id=printable) for session in sessions]
