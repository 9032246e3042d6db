"""The ledger's files. Every later release must read what this writes, and what version 1 wrote."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from worklog.core import clock
from worklog.core.stretches import Stretch
from worklog.history.profile import Folder, ManualCopy, Match, Profile
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Command, Commit, Meeting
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


class _Record(Struct, tag_field="kind", omit_defaults=True):
    pass


class _Prompt(Struct, omit_defaults=True):
    at: datetime
    until: datetime
    text: str = ""
    headless: bool = False
    recovered: bool = False
    branch: str = ""


class _Session(_Record, tag="session"):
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


class _Commit(_Record, tag="commit"):
    at: datetime
    hash: str
    subject: str
    repository: str
    under_root: bool = False
    origin: str = ""
    folders: tuple[str, ...] = ()
    worktree: str = ""
    copy: bool = False
    branch: str = ""


class _Command(_Record, tag="command"):
    at: datetime
    text: str
    cwd: str = ""
    repository: str = ""
    branch: str = ""


class _Manual(_Record, tag="manual"):
    start: datetime
    end: datetime
    project: str
    client: str = ""
    note: str = ""
    repository: str = ""
    row: str = ""
    ticket: str = ""
    billable: bool | None = None


class _Meeting(_Record, tag="meeting"):
    start: datetime
    end: datetime
    id: str
    uid: str
    title: str
    changed: datetime
    guests: tuple[str, ...] = ()
    calendar: str = ""
    globs: tuple[str, ...] = ()


class _Coverage(_Record, tag="coverage"):
    source: str
    start: datetime
    end: datetime


class _Machine(_Record, tag="machine"):
    homes: list[str]
    saved: datetime
    reach: datetime
    whole: bool = False
    formerly: list[tuple[str, datetime]] = []


class _Folder(_Record, tag="folder"):
    path: str
    since: datetime
    origin: str = ""
    extra: bool = False


class _Match(_Record, tag="match"):
    glob: str
    path: str


class _ManualCopy(_Record, tag="manual_file"):
    path: str
    written: datetime
    rows: list[str] = []
    removed: list[str] = []


_Any = (
    _Session | _Commit | _Command | _Manual | _Meeting | _Coverage | _Machine | _Folder | _Match | _ManualCopy
)
_TYPES: dict[type[_Record], Any] = {
    _Session: Session,
    _Commit: Commit,
    _Command: Command,
    _Manual: ManualEntry,
    _Meeting: Meeting,
    _Machine: Profile,
    _Folder: Folder,
    _Match: Match,
    _ManualCopy: ManualCopy,
}
_decoder: msgspec.json.Decoder[_Any] = msgspec.json.Decoder(_Any)


def _stored(value: Any) -> Any:
    """Every whole number in a record is an instant."""
    if isinstance(value, Prompt):
        return _record(_Prompt, value)
    if isinstance(value, list | tuple):
        return type(value)(map(_stored, value))
    if isinstance(value, dict):
        return dict(sorted(value.items()))
    return clock.iso(value) if type(value) is int else value


def _loaded(value: Any) -> Any:
    if isinstance(value, datetime):
        if value.tzinfo is None or not 0 <= (at := clock.instant(value)) < clock.LATEST:
            raise ValueError("a time is out of range")
        return at
    if isinstance(value, _Prompt):
        return Prompt(**{name: _loaded(getattr(value, name)) for name in value.__struct_fields__})
    return type(value)(map(_loaded, value)) if isinstance(value, list | tuple) else value


def _record(shape: type[Struct], item: Any) -> Any:
    return shape(**{name: _stored(getattr(item, name)) for name in shape.__struct_fields__})


def _item(record: _Any) -> Any:
    return _TYPES[type(record)](**{name: _loaded(getattr(record, name)) for name in record.__struct_fields__})


def _file(records: list[Any]) -> bytes:
    header = {"format": "worklog-ledger", "version": VERSION, "records": len(records)}
    return b"".join(msgspec.json.encode(record) + b"\n" for record in (header, *records))


def _records(data: bytes) -> Iterator[_Any]:
    lines = [line for line in data.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()]
    first = lines.pop(0) if lines else b""
    try:
        header = msgspec.json.decode(first, type=_Header)
        if header.version > VERSION:
            raise UnreadableError(f"it is of version {header.version}; update worklog to read it")
        if header.version < 1 or header.records != len(lines):
            raise ValueError("its header does not match its lines")
        for record in map(_decoder.decode, lines):
            if isinstance(record, _Session) and header.version == 1:
                record.unjudged = True
            yield record
    except (ValueError, RecursionError):
        raise UnreadableError("it is damaged") from None


def encode_day(day: Activity) -> bytes:
    return _file(
        [
            *(_record(_Session, s) for s in sorted(day.sessions, key=lambda s: (s.source, s.id))),
            *(_record(_Commit, c) for c in sorted(day.commits, key=lambda c: (c.at, c.hash, c.repository))),
            *(_record(_Command, c) for c in sorted(day.commands, key=lambda c: c.at)),
            *(_record(_Manual, entry) for entry in day.entries),
            *(_record(_Meeting, meeting) for meeting in day.meetings),
        ]
    )


def decode_day(data: bytes) -> Activity:
    day = Activity()
    lists: dict[type[_Record], list[Any]] = {
        _Session: day.sessions,
        _Commit: day.commits,
        _Command: day.commands,
        _Manual: day.entries,
        _Meeting: day.meetings,
    }
    try:
        for record in _records(data):
            lists[type(record)].append(_item(record))
    except (ValueError, KeyError):
        raise UnreadableError("it is damaged") from None
    return day


def encode_profile(profile: Profile) -> bytes:
    return _file(
        [
            _record(_Machine, profile),
            *(_record(_Folder, folder) for folder in sorted(profile.folders, key=lambda f: f.path)),
            *(_record(_Match, match) for match in sorted(set(profile.matches))),
            *([_record(_ManualCopy, profile.manual)] if profile.manual else ()),
        ]
    )


def decode_profile(data: bytes) -> Profile:
    try:
        profile, *items = map(_item, _records(data))
    except (ValueError, KeyError):
        raise UnreadableError("it is damaged") from None
    if not isinstance(profile, Profile):
        raise UnreadableError("it is damaged")
    profile.folders = [item for item in items if isinstance(item, Folder)]
    profile.matches = [item for item in items if isinstance(item, Match)]
    profile.manual = next((item for item in items if isinstance(item, ManualCopy)), None)
    return profile


def encode_coverage(coverage: Coverage) -> bytes:
    stretches = ((source, *stretch) for source in sorted(coverage) for stretch in coverage[source])
    return _file([_Coverage(source, _stored(start), _stored(end)) for source, start, end in stretches])


def decode_coverage(data: bytes) -> Coverage:
    coverage: Coverage = {}
    try:
        for record in _records(data):
            if isinstance(record, _Coverage):
                coverage.setdefault(record.source, []).append((_loaded(record.start), _loaded(record.end)))
    except ValueError:
        raise UnreadableError("it is damaged") from None
    return coverage
