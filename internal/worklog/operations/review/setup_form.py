"""Turns the set-up's form into the new text of the settings file. What the form leaves unset stays as it is."""

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from worklog.core import paths
from worklog.core.errors import StaleError, UsageError
from worklog.core.names import folded
from worklog.masking import MASK
from worklog.model.project import Project
from worklog.operations.corrections.add import tidied_text
from worklog.operations.review import meeting_words
from worklog.operations.review.client_renaming import with_client_renamed
from worklog.operations.review.listing import project_id
from worklog.operations.review.presets import PRESETS
from worklog.operations.review.project_rules import Ruling, with_rulings
from worklog.operations.review.requests import Text
from worklog.operations.review.setup import RecentWork
from worklog.projects import clients
from worklog.settings.editing import Drop, Edit, Insert, Put, edited
from worklog.settings.job import Job
from worklog.settings.schema import Settings

Typed = Text | UnsetType


class ProjectForm(Struct, frozen=True, forbid_unknown_fields=True):
    client: Text
    shown: Literal["everywhere", "private", "excluded"]


class ClientForm(Struct, frozen=True, forbid_unknown_fields=True):
    name: Typed = UNSET  # a new one
    rate: Typed = UNSET
    currency: Typed = UNSET
    round_to: Typed = UNSET
    meetings: Typed = UNSET


class SetupForm(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    projects: dict[str, ProjectForm] = {}  # by id
    included: list[str] = []  # the ids of the rules that are no longer to exclude
    clients: dict[Text, ClientForm] = {}  # by name, as it was shown or typed
    first_name: Typed = UNSET
    last_name: Typed = UNSET
    email: Typed = UNSET
    prefixes: Typed = UNSET
    calendars: Typed = UNSET  # one on each line
    calendar_emails: Typed = UNSET
    preset: Literal["strict", "default", "generous"] | UnsetType = UNSET


def text_after(form: SetupForm, text: str, *, file: Path, recent: RecentWork, job: Job) -> str:
    """Return the text of the settings once the form is filled in. Raises UsageError if they would be wrong."""
    settings, renamed = job.settings, new_client_names(form, recent, job.settings)
    spelled = _ClientSpellings(recent, settings)
    spelled.take_for_old_names(renamed)
    edits = [*_simple_edits(form, file), *_included(form.included, settings)]
    rulings = _rulings(form, recent, spelled)
    for name, terms in form.clients.items():
        edits += _client_edits(spelled.of(name), terms)
    text = with_rulings(edited(text, edits), file, rulings)
    for name, terms in form.clients.items():
        if terms.meetings is not UNSET:
            now = Settings.parse(text, file)
            text = edited(text, _meeting_edits(spelled.of(name), terms.meetings, now))
    for old, new in renamed.items():
        text = with_client_renamed(text, old, new)
    now = Settings.parse(text, file)
    # A block of its own says that a name like "Acme 2" is no slip for "Acme".
    alike = {name for name in (*spelled.new, *renamed.values()) if clients.looks_misspelt(name, now)}
    text = edited(text, [Put(("clients", name), {}) for name in sorted(alike)])
    Settings.parse(text, file)
    return text


def new_client_names(form: SetupForm, recent: RecentWork, settings: Settings) -> dict[str, str]:
    """Return the new name of each client that the form renames. Raises UsageError if two would become one."""
    spelled, taken = _ClientSpellings(recent, settings), set(map(folded, recent.client_names(settings)))
    renamed = {}
    for shown, terms in form.clients.items():
        if terms.name is UNSET:
            continue
        old, new = spelled.of(shown), tidied_text(terms.name)
        if not new or MASK in new:
            raise UsageError(f"type the new name of {shown} in full.")
        if folded(new) in taken - {folded(old)}:
            raise UsageError(
                f"{new} is another client. To give it a project, type its name beside that project."
            )
        taken.add(folded(new))
        renamed[old] = new
    return renamed


class _ClientSpellings:
    """Finds the settings' spelling of a client that was typed or shown masked. `new` collects the unknown ones."""

    def __init__(self, recent: RecentWork, settings: Settings) -> None:
        known = recent.client_names(settings)
        self._by_folded = {folded(recent.gate.line(name)): name for name in known}
        self._masked_alike = len(self._by_folded) < len(known)
        self._by_folded |= {folded(name): name for name in known}
        self._known, self.new = set(known), set[str]()

    def take_for_old_names(self, renamed: dict[str, str]) -> None:
        """Let each new name stand for its old one, so that a project which is given it keeps its client and terms."""
        self._by_folded |= {folded(new): old for old, new in renamed.items()}

    def of(self, typed: str) -> str:
        name = self._by_folded.setdefault(folded(tidied_text(typed)), tidied_text(typed))
        if self._masked_alike and folded(name) != folded(tidied_text(typed)):
            raise UsageError(
                "several clients are masked alike. Type the name in full, or edit the settings file."
            )
        if name and name not in self._known:
            self.new.add(name)
        return name


def _rulings(form: SetupForm, recent: RecentWork, spelled: _ClientSpellings) -> dict[Project, Ruling]:
    by_id = {project_id(project): project for project in recent.seconds}
    if not form.projects.keys() <= by_id.keys():
        raise StaleError("a project is no longer as the page showed it.")
    rulings = {project: Ruling.of(project) for project in by_id.values()}
    for id, choice in form.projects.items():
        project = by_id[id]
        keeps_client = choice.client == recent.gate.line(project.client)
        client = project.client if keeps_client else spelled.of(choice.client)
        if project.client not in ("", client):
            # Terms that were agreed with one client do not pass to another.
            rulings[project] = rulings[project]._replace(rate=None, billable=None)
        rulings[project] = rulings[project]._replace(
            client=client or None,
            private=(choice.shown == "private") or None,
            exclude=(choice.shown == "excluded") or None,
        )
    return rulings


def _included(ids: list[str], settings: Settings) -> Iterator[Edit]:
    excluding = {str(position) for position, rule in enumerate(settings.projects) if rule.exclude}
    if not excluding.issuperset(ids):
        raise StaleError("a rule is no longer as the page showed it.")
    return (Put(("projects", int(id), "exclude"), None) for id in ids)


def _simple_edits(form: SetupForm, file: Path) -> Iterator[Edit]:
    for name in ("first_name", "last_name", "email"):
        if (typed := getattr(form, name)) is not UNSET:
            yield Put(("timesheet", name), tidied_text(typed) or None)
    if form.prefixes is not UNSET:
        yield Put(("tickets", "prefixes"), _words(form.prefixes) or None)
    if form.calendar_emails is not UNSET:
        yield Put(("sources", "calendar", "emails"), _words(form.calendar_emails) or None)
    if form.calendars is not UNSET:
        lines = filter(str.strip, form.calendars.splitlines())
        yield Put(("sources", "calendar", "files"), [_calendar_path(line, file) for line in lines] or None)
    if form.preset is not UNSET:
        for setting, minutes in PRESETS[form.preset].items():
            yield Put(("time", setting), None if form.preset == "default" else f"{minutes}m")


def _words(typed: str) -> list[str]:
    return re.findall(r"[^\s,;]+", tidied_text(typed))


def _calendar_path(typed: str, file: Path) -> str:
    """Check the path of a calendar. A file manager puts quotes around one that it copies."""
    path = typed.strip().strip("\"'")
    if re.match(r"(?i)(https?|webcal)://", path):
        raise UsageError("worklog reads no calendar from the network. Export it, and give the file's path.")
    on_disk = os.path.join(file.parent, paths.native(paths.portable(paths.expanded(path))))
    if not os.path.exists(on_disk):
        raise UsageError(f"there is no calendar at {path}. Give its whole path, as in ~/Downloads/work.ics.")
    return paths.shareable(paths.expanded(path)) if paths.is_path(path) else path


def _client_edits(name: str, terms: ClientForm) -> Iterator[Edit]:
    if not name:
        raise UsageError("a client needs a name.")
    if terms.rate is not UNSET:
        yield Put(("clients", name, "rate"), _rate(terms.rate, name))
    if terms.currency is not UNSET:
        currency = tidied_text(terms.currency)
        yield Put(("clients", name, "currency"), currency.upper() if len(currency) == 3 else currency or None)
    if terms.round_to is not UNSET:
        yield Put(("clients", name, "round_to"), tidied_text(terms.round_to) or None)


def _rate(typed: str, client: str) -> Decimal | None:
    """Read a rate with a point or a comma for its decimals. `1,200` and `1.200` could mean two things."""
    if not (text := "".join(typed.split())):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        whole, short = re.sub("[.,]", "", text), text.replace(",", ".") + "0"
        raise UsageError(f"the rate {text} of {client} is ambiguous. Write {whole} or {short}.")
    if not re.fullmatch(r"\d{1,12}([.,]\d{1,6})?", text, re.ASCII):
        raise UsageError(f"the rate of {client} must be a number, as in 120 or 99.50.")
    return Decimal(text.replace(",", "."))


def _meeting_edits(client: str, typed: str, settings: Settings) -> list[Edit]:
    """Return what gives a client's first rule for meetings these globs. A new rule goes before any catch-all."""
    rules = settings.meetings
    clients_rule = next((at for at, rule in enumerate(rules) if folded(rule.client) == folded(client)), None)
    as_written = rules[clients_rule].match if clients_rule is not None else []
    globs = meeting_words.as_globs(tidied_text(typed), as_written)
    if clients_rule is not None:
        return [Put(("meetings", clients_rule, "match"), globs) if globs else Drop("meetings", clients_rule)]
    position = next((at for at, rule in enumerate(rules) if "*" in rule.match), len(rules))
    return [Insert("meetings", position, {"match": globs, "client": client})] if globs else []
