"""The review page's set-up: the settings that a first bill needs."""

from msgspec import Struct


class SetupProject(Struct, frozen=True, kw_only=True):
    id: str
    label: str
    path: str
    length: str
    client: str
    is_private: bool
    own_terms: str  # in words, where its rule beats its client's; only the file can change them


class ExcludedRule(Struct, frozen=True):
    """A rule that excludes. The projects under it are not listed, as they are shown nowhere."""

    id: str
    label: str


class SetupClient(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    rate: str
    currency: str
    round_to: str
    meetings: str  # the globs of its first rule for meetings
    later_rates: str  # in words, as only the file can change them


class Preset(Struct, frozen=True, kw_only=True):
    """One choice of time settings, with the total that it gives a week."""

    id: str
    summary: str
    length: str
    is_chosen: bool


class Setup(Struct, frozen=True, kw_only=True):
    revision: str
    file: str
    days: str  # that the projects' hours are of
    projects: list[SetupProject]
    excluded: list[ExcludedRule]
    clients: list[SetupClient]
    first_name: str
    last_name: str
    email: str
    prefixes: str
    suggested_prefixes: str
    calendars: str
    calendar_emails: str
    week: str  # that the presets are compared on
    presets: list[Preset]
    at_keyboard: str  # in that week; "" if it is not known
    warnings: list[str]
