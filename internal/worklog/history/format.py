"""The ledger's files: a header, then one JSON record a line. Every later release must read what this writes.

Besides its days, a machine has a file for its "profile", which is what it says of itself, and one for its
"coverage": the stretches that were saved before an agent could delete any of them. Kinds of line and fields that this
release does not know are passed over here, and `unknown` keeps them in the file.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct

from worklog.history import lines, old_formats
from worklog.history.coverage import Coverage, Covered
from worklog.history.lines import to_line
from worklog.history.profile import ManualCopy, Profile
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Command, Commit, Evidence, Meeting, only
from worklog.model.project import SavedFolder, SavedMatch
from worklog.model.session import Session

VERSION = 3


class UnreadableError(Exception):
    """The file is damaged, or is of a newer version."""


class Header(Struct, kw_only=True):
    """A file's first line."""

    format: str = ""
    version: int
    records: int = -1  # how many lines follow


class _Kind(Struct):
    kind: str


_decoder: msgspec.json.Decoder[lines.AnyLine] = msgspec.json.Decoder(lines.AnyLine)
_encoder = msgspec.json.Encoder(order="deterministic")


def split_lines(data: bytes) -> list[bytes]:
    """Return a file's header and its other lines, without blank ones."""
    return [line for line in data.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()] or [b""]


def _encode(body: list[lines.Line]) -> bytes:
    header = Header(format="worklog-ledger", version=VERSION, records=len(body))
    return _encoder.encode_lines([header, *body])


def _decode(data: bytes) -> tuple[int, list[Any]]:
    """Return a file's version, and the records of the kinds that this release knows."""
    first, *rest = split_lines(data)
    header = msgspec.json.decode(first, type=Header)
    if header.version > VERSION:
        raise UnreadableError(f"it is of version {header.version}; update worklog to read it")
    if header.version < 1 or header.records != len(rest):
        raise ValueError("its header does not match its lines")
    return header.version, list(map(lines.to_record, _known_lines(rest)))


def _known_lines(encoded: Iterable[bytes]) -> Iterator[lines.AnyLine]:
    for line in encoded:
        try:
            yield _decoder.decode(line)
        except msgspec.ValidationError:
            if msgspec.json.decode(line, type=_Kind).kind in lines.LINES_BY_KIND:
                raise


@contextmanager
def _faults_as_damage() -> Iterator[None]:
    """Turn whatever a bad file makes the decoding raise into an UnreadableError."""
    try:
        yield
    except (ValueError, KeyError, RecursionError):
        raise UnreadableError("it is damaged") from None


def _in_order(day: Activity) -> list[tuple[type[lines.Line], object]]:
    """Return a day's records in the order of its file, each with its kind of line."""
    sessions = sorted(day.sessions, key=lambda session: session.key)
    commits = sorted(
        only(Commit, day.evidence), key=lambda commit: (commit.start, commit.id, commit.repository)
    )
    commands = sorted(only(Command, day.evidence), key=lambda command: command.start)
    others = (record for record in day.evidence if not isinstance(record, Commit | Command | Meeting))
    return [
        *((lines.SessionLine, session) for session in sessions),
        *((lines.CommitLine, commit) for commit in commits),
        *((lines.CommandLine, command) for command in commands),
        *((lines.ManualLine, entry) for entry in day.entries),
        *((lines.MeetingLine, meeting) for meeting in only(Meeting, day.evidence)),
        *((lines.EvidenceLine, record) for record in others),
    ]


def encode_day(day: Activity) -> bytes:
    """Return a day's file. Equal records give equal bytes."""
    return _encode([to_line(shape, record) for shape, record in _in_order(day)])


def is_stored_alike(day: Activity, other: Activity) -> bool:
    """Tell whether two days would give the same file. That is far quicker than making it."""

    def stored_values(activity: Activity) -> list[object]:
        return [lines.stored_values(shape)(record) for shape, record in _in_order(activity)]

    return stored_values(day) == stored_values(other)


def as_stored(day: Activity) -> Activity:
    """Return what decoding a day's file would give, without making the file."""
    return _day_of(lines.stored_part(shape, record) for shape, record in _in_order(day))


def decode_day(data: bytes) -> Activity:
    with _faults_as_damage():
        version, records = _decode(data)
        day = _day_of(records)
    old_formats.upgrade_day(day, version)
    return day


def _day_of(records: Iterable[object]) -> Activity:
    day = Activity()
    for record in records:
        if isinstance(record, Session):
            day.sessions.append(record)
        elif isinstance(record, Evidence):
            day.evidence.append(record)
        elif isinstance(record, ManualEntry):
            day.entries.append(record)
        else:
            raise ValueError("a line belongs in another file")
    return day


def encode_profile(profile: Profile) -> bytes:
    # Two spellings of a folder can be sealed alike. The earlier one stands.
    folders = {folder.path: folder for folder in reversed(profile.folders)}
    return _encode(
        [
            to_line(lines.MachineLine, profile),
            *(to_line(lines.FolderLine, folders[path]) for path in sorted(folders)),
            *(to_line(lines.MatchLine, match) for match in sorted(set(profile.matches))),
            *([to_line(lines.ManualCopyLine, profile.manual)] if profile.manual else ()),
        ]
    )


def decode_profile(data: bytes) -> Profile:
    with _faults_as_damage():
        version, (profile, *records) = _decode(data)
        if not isinstance(profile, Profile):
            raise ValueError("it does not start with the machine")
    folders = [record for record in records if isinstance(record, SavedFolder)]
    profile.folders = old_formats.upgrade_folders(folders, version)
    profile.matches = [record for record in records if isinstance(record, SavedMatch)]
    profile.manual = next((record for record in records if isinstance(record, ManualCopy)), None)
    return profile


def encode_coverage(coverage: Coverage) -> bytes:
    return _encode(
        [
            to_line(lines.CoverageLine, Covered(source, *stretch))
            for source in sorted(coverage)
            for stretch in coverage[source]
        ]
    )


def decode_coverage(data: bytes) -> Coverage:
    coverage: Coverage = {}
    with _faults_as_damage():
        _, records = _decode(data)
    for record in records:
        if isinstance(record, Covered):
            coverage.setdefault(record.source, []).append((record.start, record.end))
    return coverage
