"""A closed bill's file. Every later release must read what this writes. docs/formats/bill.md describes it."""

import hashlib
from datetime import date, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Raw, Struct, field

from worklog.core import clock
from worklog.core.clock import Seconds
from worklog.core.ranges import Range
from worklog.history.format import UnreadableError
from worklog.model.rules import Terms, TimeRules
from worklog.results.timesheet import By

VERSION = 2
_FORMAT = "worklog-bill"


class StoredRow(Struct, frozen=True, kw_only=True):
    """A timesheet's row as a bill keeps it. Its text is masked by the patterns of the day it was closed."""

    uid: str
    day: date = field(name="date")  # under Python 3.14, a field with its type's name would hide that type
    project: str
    path: str
    label: str
    export_name: str
    ticket: str | None
    tickets: list[str]
    filter_keys: list[str] = []  # fingerprints of its ticket and its project, where they are masked
    billable: bool
    description: str
    items: list[str]
    weak: bool = False
    spans: list[tuple[Seconds, Seconds, bool]]  # with whether a manual entry made it
    terms: Terms
    seconds: Seconds
    billed_seconds: Seconds
    hours: Decimal
    billed_hours: Decimal
    amount: Decimal | None
    carried_from: str = ""  # the reference of the bill to whose days its time was added


class BillInputs(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a client's day was worked out from. It only serves to name the cause of a later difference."""

    prompts: dict[str, int] = {}  # by machine, for any client
    touches: int = 0  # in this client's projects
    shared: Seconds = 0  # that went to other projects
    entered: Seconds = 0  # by this client's manual entries
    replaced: Seconds = 0  # by anyone's manual entries
    meetings: Seconds = 0


class Bill(Struct, frozen=True, kw_only=True):
    """One client's closed days: the rows for each `--by`, and all else that a statement of them shows."""

    ref: str
    client: str
    client_key: str
    first: date
    last: date
    zone: str
    day_start: time
    # The time that it covers. That is less than its days if a bill closed in another zone has the rest.
    start: Seconds
    end: Seconds
    by: By  # the rows that its total is of
    closed: Seconds  # when
    machine: str
    worklog: str  # the version
    sender: list[str]
    rules: TimeRules = field(name="time")
    rows: dict[By, list[StoredRow]]
    inputs: dict[date, BillInputs] = field(name="grounds")
    waived: list[str] = []  # the codes of the warnings that stood when it was closed
    # By span: time that was added to other bills' days, and is never to be billed.
    let_go: list[StoredRow] = []

    @property
    def range(self) -> Range:
        start, end = (clock.moment(at * clock.SECOND) for at in (self.start, self.end))
        return Range(start, end, ZoneInfo(self.zone), self.day_start)

    def has_days_in(self, first: date, last: date) -> bool:
        """Say whether it has any of the days from `first` to `last`."""
        return self.first <= last and first <= self.last

    def filed_under(self, day: date) -> date:
        """Return the one of its days under which a row counts. A carried row's own date is not among them."""
        return min(max(day, self.first), self.last)

    def overlaps(self, other: "Bill") -> bool:
        """Say whether both are for one client, and share a date or some time."""
        shares_time = self.start < other.end and other.start < self.end
        return self.client_key == other.client_key and (
            self.has_days_in(other.first, other.last) or shares_time
        )


class _File(Struct):
    """The envelope around a bill. The bill stays undecoded until its version and checksum are checked."""

    format: str
    version: int
    sha256: str = ""
    bill: Raw = Raw(b"null")


def _checksum(bill: bytes) -> str:
    """Hash the JSON without the white space between values, as a sync tool may change line ends."""
    return hashlib.sha256(msgspec.json.format(bill, indent=-1)).hexdigest()


def encode(bill: Bill) -> bytes:
    body = msgspec.json.encode(bill)
    file = _File(_FORMAT, VERSION, _checksum(body), Raw(body))
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"


def decode(data: bytes) -> Bill:
    """Return the bill in a file's bytes, or raise UnreadableError with the reason."""
    try:
        file = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_File)
        if file.version > VERSION:
            raise UnreadableError(f"it is of version {file.version}; update worklog to read it")
        if file.version < 1 or (file.format, file.sha256) != (_FORMAT, _checksum(bytes(file.bill))):
            raise UnreadableError("it was changed after it was closed")
        bill = msgspec.json.decode(file.bill, type=Bill)
    except (ValueError, RecursionError):
        raise UnreadableError("it is damaged") from None
    try:
        ZoneInfo(bill.zone)
    except (KeyError, ValueError, OSError):
        raise UnreadableError("this machine does not know its time zone; update tzdata") from None
    return bill


def encode_reopening(at: Seconds) -> bytes:
    """Return the content of the file that marks a bill as reopened. Readers go by that file's name alone."""
    return msgspec.json.encode({"format": f"{_FORMAT}-reopened", "version": 1, "at": at}) + b"\n"
