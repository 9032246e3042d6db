"""Matches a row's project, task and ticket with the tracker's, by name. Nothing is ever created or guessed."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from worklog.core.errors import UsageError, closest
from worklog.core.names import folded
from worklog.settings.trackers import TrackerSettings

_MOST_LISTED = 8


class Named(NamedTuple):
    """A project, a task or a workspace at the tracker."""

    id: str
    name: str
    client: str = ""
    is_archived: bool = False

    @property
    def label(self) -> str:
        return f"{self.client}/{self.name}" if self.client else self.name


def _key(name: str) -> str:
    return folded(" ".join(name.split()))


def mapped(name: str, mapping: Mapping[str, str]) -> str:
    """Return what a table of the settings gives for a name in any letter case, or ""."""
    in_any_case = (value for key, value in mapping.items() if _key(key) == _key(name))
    return (mapping.get(name) or next(in_any_case, "")).strip()


def nearest(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice closest to a name, or else lists a few."""
    names = sorted(set(choices))
    if close := closest(name, names):
        return f"Did you mean '{close}'?"
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return f"It has {', '.join(names[:_MOST_LISTED])}{more}." if names else "It shows you none."


def _called(name: str, choices: Sequence[Named]) -> list[Named]:
    """Return those with this name or label, or else with this id. An archived one yields to any other."""
    matches = [named for named in choices if _key(name) in (_key(named.name), _key(named.label))]
    matches = matches or [named for named in choices if named.id == name]
    return [named for named in matches if not named.is_archived] or matches


class Names:
    """Finds the names of one tracker's table at its service, and raises UsageError with the remedy where it cannot.

    It holds the table, and the user's other clients, whose projects no row may land in by its name alone.
    """

    def __init__(self, name: str, label: str, table: TrackerSettings, other_clients: Collection[str]) -> None:
        self._name, self._label, self._table = name, label, table
        self._other_clients = set(map(_key, other_clients))

    def project(self, project: str, choices: Sequence[Named]) -> Named:
        """Return the tracker's project for one of ours. Of several with one name, the client's own is taken."""
        chosen, client = mapped(project, self._table.projects), _key(self._table.client)
        matches = _called(chosen or project, choices)
        matches = [named for named in matches if _key(named.client) == client] or matches
        remedy = self._remedy("projects", project)
        if not matches:
            advice = nearest(chosen or project, (named.name for named in choices if not named.is_archived))
            raise UsageError(f"{self._label} has no project '{chosen or project}'. {advice} {remedy}")
        if len(matches) > 1:
            listed = " or ".join(f"'{named.label}' (id {named.id})" for named in matches)
            raise UsageError(f"at {self._label}, '{chosen or project}' may be {listed}. {remedy}")
        owner, knows_client = _key(matches[0].client), any(_key(named.client) == client for named in choices)
        if not chosen and owner not in ("", client) and (knows_client or owner in self._other_clients):
            raise UsageError(f"at {self._label}, '{project}' is a project of {matches[0].client}. {remedy}")
        return matches[0]

    def task_name(self, project: str) -> str:
        """Return the task that the settings give one of our projects, or ""."""
        return mapped(project, self._table.tasks) or self._table.task.strip()

    def task(self, project: str, there: Named, choices: Sequence[Named]) -> Named:
        """Return the task for one of our projects, among those of the project that it is `there`."""
        name = self.task_name(project)
        if len(matches := _called(name, choices)) == 1:
            return matches[0]
        ids = " or ".join(named.id for named in matches)
        advice = f"Give its id: {ids}." if matches else nearest(name, (named.name for named in choices))
        raise UsageError(
            f"'{there.name}' at {self._label} has {'more than one' if matches else 'no'} task '{name}'. "
            f"{advice} {self._remedy('tasks', project)}"
        )

    def unknown_ticket(self, ticket: str, choices: Iterable[str]) -> UsageError:
        close = closest(ticket, choices)
        advice = f" Did you mean '{close}'?" if close else ""
        return UsageError(
            f"{self._label} has no ticket {ticket} that you may see.{advice} {self._remedy('tickets', ticket)}"
        )

    def workspace(self, choices: Sequence[Named]) -> Named:
        """Return the workspace that the table names, or else the only one. A user's default one can change."""
        chosen = self._table.workspace.strip()
        if len(matches := _called(chosen, choices) if chosen else list(choices)) == 1:
            return matches[0]
        listed = ", ".join(f"{named.id} ({named.name})" if named.name else named.id for named in choices)
        raise UsageError(
            f"set trackers.{self._name}.workspace to one of yours at {self._label}: {listed or 'it shows none'}."
        )

    def _remedy(self, mapping: str, name: str) -> str:
        return f'Under [trackers.{self._name}.{mapping}], set {json.dumps(name, ensure_ascii=False)} = "…".'
