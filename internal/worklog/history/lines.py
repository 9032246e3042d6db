"""The kinds of line in the ledger's files, and how a record becomes one. docs/formats/ledger.md lists them.

A line's fields have the names of those in the record that it stores. Where a line has a `datetime`, the record has an
instant.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from operator import attrgetter
from typing import Any, get_args, get_origin

from msgspec import Struct, field
from msgspec.structs import fields

from worklog.core import clock
from worklog.history.coverage import Covered
from worklog.history.profile import ManualCopy, Profile
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Command, Commit, Evidence, Meeting
from worklog.model.project import SavedFolder, SavedMatch
from worklog.model.session import Prompt, Session

_Conversion = Callable[[Any], Any]


class Line(Struct, tag_field="kind", omit_defaults=True):
    """Any line after a file's header."""


class StoredPrompt(Struct, omit_defaults=True):
    at: datetime
    until: datetime
    text: str = ""
    headless: bool = False
    recovered: bool = False
    branch: str = ""
    relayed: bool = False


class SessionLine(Line, tag="session"):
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
    by_agent: bool = False
    delegated: bool = False
    unjudged: bool = False
    prompts: list[StoredPrompt] = []
    actions: list[StoredPrompt] = []
    automatic: list[datetime] = []
    replies: list[datetime] = []
    tasks: list[datetime] = []
    marks: list[datetime] = []
    turns: list[tuple[datetime, datetime]] = []
    files: list[tuple[datetime, str]] = []
    models: list[tuple[datetime, str]] = []
    branches: list[tuple[datetime, str]] = []
    directories: list[tuple[datetime, str]] = []


class CommitLine(Line, tag="commit"):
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
    by_machine: bool = False
    unjudged: bool = False


class CommandLine(Line, tag="command"):
    start: datetime = field(name="at")
    text: str
    directory: str = field(name="cwd", default="")
    repository: str = ""
    branch: str = ""


class ManualLine(Line, tag="manual"):
    start: datetime
    end: datetime
    project: str
    client: str = ""
    note: str = ""
    repository: str = ""
    row: str = ""
    ticket: str = ""
    billable: bool | None = None
    words_only: bool = False


class MeetingLine(Line, tag="meeting"):
    start: datetime
    end: datetime
    id: str
    uid: str
    text: str = field(name="title")
    changed: datetime
    guests: tuple[str, ...] = ()
    calendar: str = ""
    globs: tuple[str, ...] = ()
    doubt: str = ""
    is_private: bool = field(name="private", default=False)
    was_planned: bool = field(name="planned", default=False)
    is_synced: bool = field(name="synced", default=False)


class EvidenceLine(Line, tag="evidence"):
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


class CoverageLine(Line, tag="coverage"):
    source: str
    start: datetime
    end: datetime


class MachineLine(Line, tag="machine"):
    homes: list[str]
    saved: datetime
    reach: datetime
    whole: bool = False
    formerly: list[tuple[str, datetime]] = []
    covers: list[tuple[datetime, datetime]] = []
    machine_id: str = ""
    person: str = ""


class FolderLine(Line, tag="folder"):
    path: str
    since: datetime
    origin: str = ""
    extra: bool = False
    with_agents: bool = False


class MatchLine(Line, tag="match"):
    glob: str
    path: str


class ManualCopyLine(Line, tag="manual_file"):
    path: str
    written: datetime
    rows: list[str] = []
    removed: list[str] = []


DayLine = SessionLine | CommitLine | CommandLine | ManualLine | MeetingLine | EvidenceLine
AnyLine = DayLine | CoverageLine | MachineLine | FolderLine | MatchLine | ManualCopyLine
LINES_BY_KIND: dict[object, type[Line]] = {shape.__struct_config__.tag: shape for shape in get_args(AnyLine)}
_RECORD_CLASSES: dict[type[Struct], Any] = {
    StoredPrompt: Prompt,
    SessionLine: Session,
    CommitLine: Commit,
    CommandLine: Command,
    ManualLine: ManualEntry,
    MeetingLine: Meeting,
    EvidenceLine: Evidence,
    CoverageLine: Covered,
    MachineLine: Profile,
    FolderLine: SavedFolder,
    MatchLine: SavedMatch,
    ManualCopyLine: ManualCopy,
}


def to_line(shape: type[Struct], record: Any) -> Any:
    """Return a record as a line of this shape."""
    return shape(*(convert(getattr(record, name)) for name, convert in _conversions(shape, to_stored=True)))


def to_record(line: Struct) -> Any:
    """Return the record that a line stores. Raises ValueError for a time that cannot be."""
    values = {
        name: convert(getattr(line, name)) for name, convert in _conversions(type(line), to_stored=False)
    }
    return _record(type(line), values)


def stored_part(shape: type[Struct], record: Any) -> Any:
    """Return a record with only the fields that a line of this shape keeps."""
    return _record(shape, dict(zip(shape.__struct_fields__, stored_values(shape)(record), strict=True)))


@cache
def stored_values(shape: type[Struct]) -> Callable[[Any], tuple[object, ...]]:
    """Return the function that gives those of a record's values that a line of this shape keeps."""
    return attrgetter(*shape.__struct_fields__)


def _record(shape: type[Struct], values: dict[str, Any]) -> Any:
    if shape in (CommitLine, CommandLine):
        values["end"] = values["start"]
    return _RECORD_CLASSES[shape](**values)


@cache
def _conversions(shape: type[Struct], *, to_stored: bool) -> list[tuple[str, _Conversion]]:
    """Return each field's name, with the function that converts its value one way."""
    return [(declared.name, _conversion(declared.type, to_stored)) for declared in fields(shape)]


def _conversion(declared: Any, to_stored: bool) -> _Conversion:
    """Return the function that converts the times in a value of the declared type, and leaves all else."""
    if declared is datetime:
        return clock.iso if to_stored else _instant
    if declared is StoredPrompt:
        return partial(to_line, StoredPrompt) if to_stored else to_record
    container, members = get_origin(declared), get_args(declared)
    if container is list:
        convert = _conversion(members[0], to_stored)
        return lambda values: list(map(convert, values))
    if container is tuple and datetime in members:
        convert_first, convert_second = (_conversion(member, to_stored) for member in members)
        return lambda pair: (convert_first(pair[0]), convert_second(pair[1]))
    return lambda value: value


def _instant(moment: datetime) -> int:
    if moment.tzinfo is None or not 0 <= (at := clock.instant(moment)) < clock.LATEST:
        raise ValueError("a time is out of range")
    return at
