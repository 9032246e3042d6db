"""The settings file's tables, with their defaults. docs/settings.md describes them.

`[sources]` and `[trackers]` have modules of their own.
"""

import os
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from worklog.core.clock import MIDNIGHT, in_seconds
from worklog.core.ids import underscored
from worklog.core.names import composed, folded
from worklog.core.ranges import zone_named
from worklog.model.project import MEETINGS
from worklog.model.rules import EDITION, TicketRules, TimeRules, Wording
from worklog.settings.loading import load_settings, other_settings_file, parse_settings
from worklog.settings.sources import Sources, SourceSettings
from worklog.settings.trackers import TrackerSettings
from worklog.settings.values import (
    DayStart,
    Duration,
    Globs,
    Location,
    NameOrPath,
    PartOfAMonth,
    Pattern,
    Patterns,
    Prefixes,
    Rate,
    SettingsTable,
    Texts,
    Weekday,
)

_SHORTEST_TOKEN = 8  # anything shorter is a placeholder, and masking it would spoil ordinary words


class TimeSettings(SettingsTable):
    idle_gap: Duration = timedelta(minutes=15)
    max_turn: Duration = timedelta(minutes=15)
    padding: Duration = timedelta(minutes=5)
    count_headless: bool | Texts = False  # for runs that a script or SDK started: all, or these programs'
    count_commits: bool | None = None
    commit_lead: Duration = timedelta(minutes=30)
    day_start: DayStart = MIDNIGHT
    week_start: Weekday = "monday"

    @field_validator("count_headless", mode="before")
    @classmethod
    def _word_is_a_switch(cls, value: object) -> object:
        """Read a word such as `yes` or `off` as a boolean, and not as the name of a program that starts sessions."""
        switches = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        switches |= {"on": True, "off": False}
        return switches.get(value.lower(), value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _padding_fits(self) -> Self:
        if "padding" in self.model_fields_set and self.padding > self.idle_gap:
            raise ValueError("padding is longer than idle_gap. Shorten padding, or lengthen idle_gap.")
        return self

    @property
    def effective_padding(self) -> timedelta:
        """The padding that applies: the default shrinks to fit a shorter `idle_gap`."""
        return min(self.padding, self.idle_gap)


class TicketSettings(SettingsTable):
    prefixes: Prefixes = []
    pattern: Pattern = ""
    names: dict[str, str] = {}

    @field_validator("names")
    @classmethod
    def _needs_an_issues_project(cls, value: dict[str, str]) -> dict[str, str]:
        if bare := next((key.strip() for key in value if key.strip().startswith("#")), None):
            raise ValueError(f'each repository has its own {bare}. Name the project too, as in "shop{bare}".')
        return value

    @field_validator("pattern")
    @classmethod
    def _needs_some_text(cls, value: str) -> str:
        if value and re.search(value, ""):
            raise ValueError("it matches empty text. Use + where it has * or ?.")
        return value


class ProjectRule(SettingsTable):
    """One `[[projects]]` rule: the folders or the name that it applies to, and what it says of them."""

    match: Globs = []
    name: str = ""
    client: str = ""
    exclude: bool = False
    private: bool = False
    rate: Rate | None = None
    billable: bool = True

    @model_validator(mode="after")
    def _applies_to_something(self) -> Self:
        if not self.match and not self.name:
            raise ValueError('the rule applies to nothing. Add match = ["~/projects/example"].')
        if self.rate is not None and not self.billable:
            raise ValueError("the rule has a rate, but is not billable. Keep one of the two.")
        return self

    @property
    def says_nothing(self) -> bool:
        """Whether the rule leaves the name, client, rate and all else of its folders at the defaults."""
        is_hidden = self.exclude or self.private
        return not (self.client or self.name or is_hidden) and self.rate is None and self.billable

    @property
    def is_blank(self) -> bool:
        """Whether the rule is still as `config init` wrote it, with an empty `client` to fill in.

        A rule with no `client` key at all was written so on purpose, and is not blank.
        """
        return self.says_nothing and "client" in self.model_fields_set


class MeetingRule(SettingsTable):
    """One `[[meetings]]` rule: the meetings that it matches, and what they count for."""

    match: Texts = []
    project: NameOrPath = MEETINGS.name
    client: str = ""
    ticket: str = ""

    @model_validator(mode="after")
    def _applies_to_something(self) -> Self:
        if not self.match:
            raise ValueError('the rule applies to nothing. Add match = ["*@example.com"].')
        return self


class DatedRate(SettingsTable):
    """A client's rate from some day on."""

    since: date = Field(alias="from")
    rate: Rate


class ClientSettings(SettingsTable):
    rate: Rate | None = None
    rates: list[DatedRate] = []
    currency: str = ""
    round_to: Duration = timedelta()
    rounding: Literal["up", "down", "nearest"] = "up"
    monthly_cap: PartOfAMonth | None = None

    @field_validator("rates")
    @classmethod
    def _one_rate_a_day(cls, rates: list[DatedRate]) -> list[DatedRate]:
        if len({dated.since for dated in rates}) < len(rates):
            raise ValueError("two rates start on one day. Keep one.")
        return sorted(rates, key=lambda dated: dated.since)


class TimesheetSettings(SettingsTable):
    email: str = ""
    first_name: str = ""
    last_name: str = ""
    user: str = ""
    task: str = "Development"
    description_length: int = Field(default=200, ge=20)
    ignore: Patterns = []
    clockify_date: Literal["MM/DD/YYYY", "DD/MM/YYYY", "YYYY-MM-DD", "DD.MM.YYYY", "DD-MM-YYYY"] = (
        "MM/DD/YYYY"
    )
    clockify_time: Literal["12h", "24h"] = "12h"
    clockify_duration: Literal["h:mm:ss", "h:mm", "decimal"] = "h:mm:ss"


class DigestSettings(SettingsTable):
    notify: Texts = Field(default=[], repr=False)


class LedgerSettings(SettingsTable):
    enabled: bool = True
    read_only: bool = False
    dir: Location | None = None
    machine: str = ""
    retired: Texts = []
    mine: Texts = []
    not_mine: Texts = []

    @property
    def saves(self) -> bool:
        """Whether commands add what they read to the ledger."""
        return self.enabled and not self.read_only

    @field_validator("machine")
    @classmethod
    def _is_a_folder_name(cls, value: str) -> str:
        if value and not re.fullmatch(r"\w[\w .'-]{0,99}", value):
            raise ValueError("it names a folder. Use letters, digits, dots and dashes.")
        return value


class CacheSettings(SettingsTable):
    enabled: bool = True


class RedactSettings(SettingsTable):
    patterns: Patterns = []


class Settings(SettingsTable):
    """All of worklog's settings. `Settings.load()` gives the user's, and `Settings()` the defaults."""

    timezone: str | None = None
    include_prompts: bool = False
    sources: Sources = Field(default_factory=Sources.model_construct)
    time: TimeSettings = Field(default_factory=TimeSettings.model_construct)
    tickets: TicketSettings = Field(default_factory=TicketSettings.model_construct)
    projects: list[ProjectRule] = []
    meetings: list[MeetingRule] = []
    clients: dict[str, ClientSettings] = {}
    timesheet: TimesheetSettings = Field(default_factory=TimesheetSettings.model_construct)
    trackers: dict[str, TrackerSettings] = {}
    digest: DigestSettings = Field(default_factory=DigestSettings.model_construct)
    ledger: LedgerSettings = Field(default_factory=LedgerSettings.model_construct)
    cache: CacheSettings = Field(default_factory=CacheSettings.model_construct)
    redact: RedactSettings = Field(default_factory=RedactSettings.model_construct)
    _other_file: str = ""

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Read the settings file, by default from its usual place, and then `WORKLOG_*` variables."""
        settings = load_settings(cls, path)
        settings._other_file = other_settings_file(path)
        return settings

    @classmethod
    def parse(cls, text: str, file: Path) -> Self:
        """Return the settings that `load` would give if this were the file's text."""
        settings = parse_settings(cls, text, file)
        settings._other_file = other_settings_file(file)
        return settings

    @property
    def other_file(self) -> str:
        """The file that these settings were loaded from, or "" unless that is another than the user's own."""
        return self._other_file

    @property
    def secrets(self) -> list[str]:
        """The notification URLs and trackers' tokens, which are masked wherever they turn up."""
        tokens = (tracker.token.strip() for tracker in self.trackers.values())
        return [*self.digest.notify, *(token for token in tokens if len(token) >= _SHORTEST_TOKEN)]

    def reads(self, source: str) -> bool:
        """Tell whether a run reads the source of this name. The ledger counts as one."""
        if source == "ledger":
            return self.ledger.enabled
        table: SourceSettings = getattr(self.sources, underscored(source))
        return table.is_read

    @field_validator("timezone")
    @classmethod
    def _zone_exists(cls, value: str | None) -> str | None:
        return None if value is None else zone_named(value).key

    @model_validator(mode="after")
    def _one_client_per_name(self) -> Self:
        if len({folded(name) for name in self.clients}) < len(self.clients):
            raise ValueError(
                "clients: two names differ only in letter case or an accent's encoding. Keep one spelling."
            )
        clients: dict[str, str] = {}
        for rule in self.projects:
            client = folded(rule.client)
            if rule.name and client and clients.setdefault(composed(rule.name), client) != client:
                raise ValueError(f"projects: the rules named '{rule.name}' have two clients. Keep one.")
        return self

    @model_validator(mode="after")
    def _one_rate_per_name(self) -> Self:
        rates: dict[str, object] = {}
        for rule in self.projects:
            has_terms = rule.rate is not None or not rule.billable
            if rule.name and has_terms and rates.setdefault(composed(rule.name), rule.rate) != rule.rate:
                raise ValueError(
                    f"projects: the rules named '{rule.name}' differ in rate or billable. Keep one."
                )
        return self


def home_zone(settings: Settings) -> ZoneInfo:
    """Return the zone of times that were written without one. `--tz` changes the view, not this."""
    return zone_named(settings.timezone)


def time_rules(settings: Settings) -> TimeRules:
    """Return the `[time]` settings as the plain record from which hours are computed."""
    time = settings.time
    headless = time.count_headless
    return TimeRules(
        idle_gap=in_seconds(time.idle_gap),
        max_turn=in_seconds(time.max_turn),
        padding=in_seconds(time.effective_padding),
        count_commits=time.count_commits,
        commit_lead=in_seconds(time.commit_lead),
        count_headless=headless if isinstance(headless, bool) else tuple(headless),
        edition=EDITION,
    )


def ticket_rules(settings: Settings) -> TicketRules:
    """Return the `[tickets]` settings as a plain record."""
    tickets = settings.tickets
    names = tuple((folded(ticket.strip()), name) for ticket, name in tickets.names.items())
    return TicketRules(prefixes=tuple(tickets.prefixes), pattern=tickets.pattern, names=names)


def wording(settings: Settings) -> Wording:
    """Return the settings for descriptions as a plain record."""
    return Wording(ignore=tuple(settings.timesheet.ignore), length=settings.timesheet.description_length)


def client_names(settings: Settings) -> dict[str, str]:
    """Map each client's name in folded case to the spelling that is shown.

    A `[clients]` table decides the spelling, else the first project rule, else the first meeting rule.
    """
    names = [rule.client for rule in reversed(settings.meetings)]
    names += [*(rule.client for rule in reversed(settings.projects)), *settings.clients]
    return {folded(name): name for name in names if name}
