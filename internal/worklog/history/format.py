"""The ledger's files: a header, then one JSON record a line. Every later release must read what this writes.

Each private class here is one kind of line. Its fields have the names of those in the record that it stores.

Besides its days, a machine has a file for its "profile", which is what it says of itself, and one for its
"coverage": the stretches that were saved before an agent could delete any of them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct, field

from worklog.core import clock
from worklog.core.stretches import Stretch
from worklog.history import old_formats
from worklog.history.profile import ManualCopy, Profile
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Command, Commit, Evidence, Meeting, only
from worklog.model.project import SavedFolder, SavedMatch
from worklog.model.session import Prompt, Session

VERSION = 2

# By source, the stretches that were saved before any of their history could expire.
Coverage = dict[str, list[Stretch]]


class UnreadableError(Exception):
    """The file is damaged, or is of a newer version."""


class _Header(Struct):
    version: int
    format: str = ""
    records: int = -1


class _Line(Struct, tag_field="kind", omit_defaults=True):
    pass


class _Prompt(Struct, omit_defaults=True):
    at: datetime
    until: datetime
    text: str = ""
    headless: bool = False
    recovered: bool = False
    branch: str = ""


class _Session(_Line, tag="session"):
    source: str
    id: str
    cwd: str = ""
    repository: str = ""
    in_repository: bool = False
    repositories: dict[str, str] = {}
    title: str = ""
    originator: str = ""
    cli_version: str = ""
    parent: str = ""
    forked_from: str = ""
    archived: bool = False
    headless: bool = False
    delegated: bool = False
    unjudged: bool = False
    prompts: list[_Prompt] = []
    actions: list[_Prompt] = []
    automatic: list[datetime] = []
    replies: list[datetime] = []
    tasks: list[datetime] = []
    marks: list[datetime] = []
    turns: list[tuple[datetime, datetime]] = []
    files: list[tuple[datetime, str]] = []
    models: list[tuple[datetime, str]] = []
    branches: list[tuple[datetime, str]] = []
    directories: list[tuple[datetime, str]] = []


class _Commit(_Line, tag="commit"):
    start: datetime = field(name="at")
    id: str = field(name="hash")
    text: str = field(name="subject")
    repository: str
    under_root: bool = False
    origin: str = ""
    folders: tuple[str, ...] = ()
    worktree: str = ""
    copy: bool = False
    branch: str = ""


class _Command(_Line, tag="command"):
    start: datetime = field(name="at")
    text: str
    directory: str = field(name="cwd", default="")
    repository: str = ""
    branch: str = ""


class _Manual(_Line, tag="manual"):
    start: datetime
    end: datetime
    project: str
    client: str = ""
    note: str = ""
    repository: str = ""
    row: str = ""
    ticket: str = ""
    billable: bool | None = None


class _Meeting(_Line, tag="meeting"):
    start: datetime
    end: datetime
    id: str
    uid: str
    text: str = field(name="title")
    changed: datetime
    guests: tuple[str, ...] = ()
    calendar: str = ""
    globs: tuple[str, ...] = ()


class _Evidence(_Line, tag="evidence"):
    source: str
    kind: str = field(name="event")
    start: datetime
    end: datetime
    id: str
    text: str = ""
    directory: str = ""
    repository: str = ""
    branch: str = ""
    ticket: str = ""


class _Coverage(_Line, tag="coverage"):
    source: str
    start: datetime
    end: datetime


class _Machine(_Line, tag="machine"):
    homes: list[str]
    saved: datetime
    reach: datetime
    whole: bool = False
    formerly: list[tuple[str, datetime]] = []


class _Folder(_Line, tag="folder"):
    path: str
    since: datetime
    origin: str = ""
    extra: bool = False


class _Match(_Line, tag="match"):
    glob: str
    path: str


class _ManualCopy(_Line, tag="manual_file"):
    path: str
    written: datetime
    rows: list[str] = []
    removed: list[str] = []


_DayLine = _Session | _Commit | _Command | _Manual | _Meeting | _Evidence
_AnyLine = _DayLine | _Coverage | _Machine | _Folder | _Match | _ManualCopy
_RECORD_CLASSES: dict[type[_Line], Any] = {
    _Session: Session,
    _Commit: Commit,
    _Command: Command,
    _Manual: ManualEntry,
    _Meeting: Meeting,
    _Evidence: Evidence,
    _Machine: Profile,
    _Folder: SavedFolder,
    _Match: SavedMatch,
    _ManualCopy: ManualCopy,
}
_decoder: msgspec.json.Decoder[_AnyLine] = msgspec.json.Decoder(_AnyLine)


def _to_stored(value: Any) -> Any:
    """Spell a field's value for the file. Every whole number in a record is an instant."""
    if isinstance(value, Prompt):
        return _to_line(_Prompt, value)
    if isinstance(value, list | tuple):
        return type(value)(map(_to_stored, value))
    if isinstance(value, dict):
        return dict(sorted(value.items()))
    return clock.iso(value) if type(value) is int else value


def _from_stored(value: Any) -> Any:
    """Turn a decoded field back into the record's value. Raises ValueError for a time that cannot be."""
    if isinstance(value, datetime):
        if value.tzinfo is None or not 0 <= (at := clock.instant(value)) < clock.LATEST:
            raise ValueError("a time is out of range")
        return at
    if isinstance(value, _Prompt):
        return Prompt(**{name: _from_stored(getattr(value, name)) for name in value.__struct_fields__})
    return type(value)(map(_from_stored, value)) if isinstance(value, list | tuple) else value


def _to_line(shape: type[Struct], record: Any) -> Any:
    return shape(**{name: _to_stored(getattr(record, name)) for name in shape.__struct_fields__})


def _from_line(line: _AnyLine) -> Any:
    fields = {name: _from_stored(getattr(line, name)) for name in line.__struct_fields__}
    if isinstance(line, _Commit | _Command):
        fields["end"] = fields["start"]
    return _RECORD_CLASSES[type(line)](**fields)


def _encode(lines: list[Any]) -> bytes:
    header = {"format": "worklog-ledger", "version": VERSION, "records": len(lines)}
    return b"".join(msgspec.json.encode(line) + b"\n" for line in (header, *lines))


def _decode(data: bytes) -> tuple[int, list[_AnyLine]]:
    """Return a file's version and its lines after the header."""
    first, *rest = [line for line in data.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()] or [b""]
    header = msgspec.json.decode(first, type=_Header)
    if header.version > VERSION:
        raise UnreadableError(f"it is of version {header.version}; update worklog to read it")
    if header.version < 1 or header.records != len(rest):
        raise ValueError("its header does not match its lines")
    return header.version, list(map(_decoder.decode, rest))


@contextmanager
def _faults_as_damage() -> Iterator[None]:
    """Turn whatever a bad file makes the decoding raise into an UnreadableError."""
    try:
        yield
    except (ValueError, KeyError, RecursionError):
        raise UnreadableError("it is damaged") from None


def encode_day(day: Activity) -> bytes:
    """Return a day's file. Equal records give equal bytes, so an unchanged day is never written again."""
    sessions = sorted(day.sessions, key=lambda session: session.key)
    commits = sorted(
        only(Commit, day.evidence), key=lambda commit: (commit.start, commit.id, commit.repository)
    )
    commands = sorted(only(Command, day.evidence), key=lambda command: command.start)
    others = (record for record in day.evidence if not isinstance(record, Commit | Command | Meeting))
    return _encode(
        [
            *(_to_line(_Session, session) for session in sessions),
            *(_to_line(_Commit, commit) for commit in commits),
            *(_to_line(_Command, command) for command in commands),
            *(_to_line(_Manual, entry) for entry in day.entries),
            *(_to_line(_Meeting, meeting) for meeting in only(Meeting, day.evidence)),
            *(_to_line(_Evidence, record) for record in others),
        ]
    )


def decode_day(data: bytes) -> Activity:
    day = Activity()
    with _faults_as_damage():
        version, lines = _decode(data)
        for record in map(_from_line, lines):
            if isinstance(record, Session):
                day.sessions.append(record)
            elif isinstance(record, Evidence):
                day.evidence.append(record)
            elif isinstance(record, ManualEntry):
                day.entries.append(record)
            else:
                raise ValueError("a line belongs in another file")
    old_formats.upgrade_day(day, version)
    return day


def encode_profile(profile: Profile) -> bytes:
    folders = sorted(profile.folders, key=lambda folder: folder.path)
    return _encode(
        [
            _to_line(_Machine, profile),
            *(_to_line(_Folder, folder) for folder in folders),
            *(_to_line(_Match, match) for match in sorted(set(profile.matches))),
            *([_to_line(_ManualCopy, profile.manual)] if profile.manual else ()),
        ]
    )


def decode_profile(data: bytes) -> Profile:
    with _faults_as_damage():
        _, lines = _decode(data)
        profile, *records = map(_from_line, lines)
        if not isinstance(profile, Profile):
            raise ValueError("it does not start with the machine")
    profile.folders = [record for record in records if isinstance(record, SavedFolder)]
    profile.matches = [record for record in records if isinstance(record, SavedMatch)]
    profile.manual = next((record for record in records if isinstance(record, ManualCopy)), None)
    return profile


def encode_coverage(coverage: Coverage) -> bytes:
    return _encode(
        [
            _Coverage(source, _to_stored(start), _to_stored(end))
            for source in sorted(coverage)
            for start, end in coverage[source]
        ]
    )


def decode_coverage(data: bytes) -> Coverage:
    coverage: Coverage = {}
    with _faults_as_damage():
        _, lines = _decode(data)
        for line in lines:
            if isinstance(line, _Coverage):
                coverage.setdefault(line.source, []).append(
                    (_from_stored(line.start), _from_stored(line.end))
                )
    return coverage
