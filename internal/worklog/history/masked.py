"""The ledger holds no secret: activity is masked on its way in."""

from msgspec.structs import replace

from worklog.history.profile import Profile
from worklog.history.sealing import Opener, Sealer
from worklog.masking import Masker, printable
from worklog.model.activity import Activity
from worklog.model.session_fields import Spelling, map_text


def masked(activity: Activity, mask: Masker) -> Activity:
    """What was masked before is masked again, as the user may have added a pattern."""
    return _respelled(activity, key=Sealer(mask), name=mask.line, prose=mask.text)


def opened(stored: Activity, opener: Opener) -> Activity:
    return _respelled(stored, key=opener, name=str, prose=str)


def _respelled(activity: Activity, *, key: Spelling, name: Spelling, prose: Spelling) -> Activity:
    return Activity(
        # Ids are not masked, as sessions are joined by them.
        sessions=[map_text(s, key=key, name=name, prose=prose, id=printable) for s in activity.sessions],
        commits=[
            replace(
                c,
                subject=name(c.subject),
                repository=key(c.repository),
                origin=key(c.origin),
                folders=tuple(map(key, c.folders)),
                worktree=key(c.worktree),
                branch=name(c.branch),
            )
            for c in activity.commits
        ],
        commands=[
            replace(
                c, text=prose(c.text), cwd=key(c.cwd), repository=key(c.repository), branch=name(c.branch)
            )
            for c in activity.commands
        ],
        entries=[
            replace(
                e,
                project=key(e.project),
                client=key(e.client),
                note=name(e.note),
                ticket=name(e.ticket),
                repository=key(e.repository),
            )
            for e in activity.entries
        ],
        meetings=[
            replace(m, title=name(m.title), guests=tuple(map(name, m.guests))) for m in activity.meetings
        ],
    )


def respelled_profile(profile: Profile, key: Spelling) -> Profile:
    return replace(
        profile,
        homes=list(map(key, profile.homes)),
        folders=[replace(folder, path=key(folder.path)) for folder in profile.folders],
        matches=[replace(match, path=key(match.path)) for match in profile.matches],
        manual=profile.manual and replace(profile.manual, path=key(profile.manual.path)),
    )
