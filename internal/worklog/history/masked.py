"""Masks records on their way into the ledger, which holds no secret, and restores sealed names on their way out.

A "sealed" name is masked, but carries a fingerprint by which it can be recognised again.
"""

from collections.abc import Callable

from msgspec.structs import replace

from worklog.history.profile import Profile
from worklog.history.sealing import SEAL_START, Sealer, Unsealer
from worklog.masking import Masker, printable
from worklog.model.activity import Activity
from worklog.model.evidence import Command, Commit, Evidence, Meeting
from worklog.model.session import Session
from worklog.model.session_fields import Spelling, ids_of, map_text, texts_in


def masked(activity: Activity, mask: Masker) -> Activity:
    """Mask all text, and seal the names that decide a project or a client.

    What was masked before is masked again, as the user may have added a pattern.
    """

    def is_clean(text: str) -> bool:
        return text.isprintable() and mask.text(text) == text

    return _respelled(activity, key=Sealer(mask), name=mask.line, prose=mask.text, stays=is_clean)


def unsealed(stored: Activity, unsealer: Unsealer) -> Activity:
    """Restore the sealed names that `unsealer` can recognise."""
    return _respelled(stored, key=unsealer, name=str, prose=str, stays=lambda text: SEAL_START not in text)


def _respelled(
    activity: Activity, *, key: Spelling, name: Spelling, prose: Spelling, stays: Callable[[str], bool]
) -> Activity:
    """Pass each text through one function: `key` if rules are matched with it, `prose` if it can have several lines.

    None of them changes a text that `stays`, so a session that has only such texts is not copied.
    """

    def respelled(session: Session) -> Session:
        if all(map(stays, texts_in(session))) and all(map(str.isprintable, ids_of(session))):
            return session
        # Ids are not masked, as records are joined by them.
        return map_text(session, key=key, name=name, prose=prose, id=printable)

    return Activity(
        sessions=list(map(respelled, activity.sessions)),
        evidence=[
            _respelled_evidence(record, key=key, name=name, prose=prose) for record in activity.evidence
        ],
        entries=[
            replace(
                entry,
                project=key(entry.project),
                client=key(entry.client),
                note=name(entry.note),
                ticket=name(entry.ticket),
                repository=key(entry.repository),
            )
            for entry in activity.entries
        ],
    )


def _respelled_evidence(record: Evidence, *, key: Spelling, name: Spelling, prose: Spelling) -> Evidence:
    record = replace(
        record,
        text=prose(record.text) if isinstance(record, Command) else name(record.text),
        directory=key(record.directory),
        repository=key(record.repository),
        branch=name(record.branch),
        ticket=name(record.ticket),
    )
    if isinstance(record, Commit):
        folders = tuple(map(key, record.folders))
        return replace(record, origin=key(record.origin), folders=folders, worktree=key(record.worktree))
    if isinstance(record, Meeting):
        return replace(record, guests=tuple(map(name, record.guests)))
    return record


def respelled_profile(profile: Profile, key: Spelling) -> Profile:
    """Pass each path in a machine's profile through `key`, which seals or unseals it."""
    return replace(
        profile,
        homes=list(map(key, profile.homes)),
        folders=[replace(folder, path=key(folder.path)) for folder in profile.folders],
        matches=[replace(match, path=key(match.path)) for match in profile.matches],
        manual=profile.manual and replace(profile.manual, path=key(profile.manual.path)),
    )
