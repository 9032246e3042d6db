"""What the page asks to have changed on the calendar. A `row` is the id of a listed row."""

from datetime import date
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from worklog.core.clock import EARLIEST, LATEST, SECOND

Text = Annotated[str, Meta(max_length=10_000)]
# In seconds if it was dragged to, and otherwise as it was typed.
Time = Annotated[int, Meta(ge=EARLIEST // SECOND, lt=LATEST // SECOND)] | Annotated[str, Meta(max_length=40)]


class NewProject(Struct, frozen=True, forbid_unknown_fields=True):
    """A project that is typed, as for `worklog add`, and not chosen by its id."""

    name: Text
    client: Text = ""


class _Request(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Claim(_Request, frozen=True):
    rows: list[str]


class Dismiss(_Request, frozen=True):
    """Say that a proposal was no work, so that it is not proposed again."""

    row: str


class Remove(_Request, frozen=True):
    """Stop counting a row. For one that removes time, let that time count again."""

    row: str


class Enter(_Request, frozen=True, kw_only=True):
    day: date
    start: Time
    end: Time
    project: str | NewProject
    words: Text = ""
    ticket: Text = ""
    billable: bool | None = None  # None leaves it to the project


class Amend(_Request, frozen=True, kw_only=True):
    """Change what is set, and leave the rest. A proposal is claimed as it is changed."""

    row: str
    start: Time | UnsetType = UNSET
    end: Time | UnsetType = UNSET
    project: str | NewProject | UnsetType = UNSET
    words: Text | UnsetType = UNSET
    ticket: Text | UnsetType = UNSET
    billable: bool | UnsetType = UNSET


Request = Claim | Dismiss | Remove | Enter | Amend
