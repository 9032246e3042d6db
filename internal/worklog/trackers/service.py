"""The one interface to a tracker, and the table of the services behind it."""

from collections.abc import Collection
from datetime import date
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

from worklog.settings.trackers import Kind, TrackerSettings
from worklog.trackers.names import Names
from worklog.trackers.values import Draft, Entry, Row

if TYPE_CHECKING:
    from worklog.trackers.http import Http


class Tracker(Protocol):
    """One user's entries in one workspace. Making one signs in. Any request may raise a TrackerError."""

    # Stands for the workspace and the user, whatever the tracker is called in the settings.
    account: str

    def entries(self, first: date, last: date, places: Collection[str]) -> list[Entry]:
        """Return all of the user's entries from the start of `first` to the end of `last` in any zone, or more.

        A service that lists entries by ticket looks at those among the `places` too.
        """

    def draft(self, row: Row) -> Draft:
        """Return the entry that a row should have, once `entries` were read. Raises UsageError for an unknown name."""

    def create(self, draft: Draft) -> Entry: ...

    def update(self, entry: Entry, draft: Draft) -> Entry: ...

    def delete(self, entry: Entry) -> None: ...


class Service(NamedTuple):
    """The facts about one kind of tracker."""

    label: str  # also the name of its class, in the module that is named after its kind
    url: str = ""  # the default
    needs: tuple[str, ...] = ()  # settings
    by_ticket: bool = False  # an entry is on a ticket, and cannot be moved to another
    takes_unbillable: bool = False
    requests_per_hour: int = 0  # on its free plan; 0 for no hourly limit


SERVICES: dict[Kind, Service] = {
    "jira": Service("Jira", needs=("url", "email"), by_ticket=True),
    "harvest": Service("Harvest", "https://api.harvestapp.com/v2", needs=("account", "email", "task")),
    "toggl": Service(
        "Toggl", "https://api.track.toggl.com/api/v9", takes_unbillable=True, requests_per_hour=30
    ),
    "clockify": Service(
        "Clockify", "https://api.clockify.me/api/v1", takes_unbillable=True, requests_per_hour=30
    ),
}


def connect(kind: Kind, http: "Http", table: TrackerSettings, names: Names) -> Tracker:
    """Sign in at a tracker, importing only its own module."""
    tracker: Tracker = getattr(import_module(f"worklog.trackers.{kind}"), SERVICES[kind].label)(
        http, table, names
    )
    return tracker
