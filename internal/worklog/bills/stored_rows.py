"""Turns a timesheet's rows into a bill's, and back.

On the way back they are masked again, as a masking pattern may have been added since.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import asdict, replace

from worklog.bills.format import Bill, StoredRow
from worklog.compute import billing
from worklog.core import paths
from worklog.core.ids import filter_key, span_uid
from worklog.core.names import encodings
from worklog.model.project import Project as RawProject
from worklog.publish.gate import Gate
from worklog.publish.timesheet import LiveTimesheet
from worklog.results.report import Project, Span
from worklog.results.timesheet import By, Explanation, Figures, TimesheetRow

_SHARED_FIELDS = ("uid", "filter_keys", "billable", "weak", *Figures.__struct_fields__)


class ProjectKey(NamedTuple):
    """Fingerprints of a project's raw name and path. They keep apart projects that are masked alike."""

    name: str
    path: str  # "" unless it has a slash, as a bill has no fingerprint of any other


class KeyedRow(NamedTuple):
    """A published row, stored or live, with the key of its project."""

    project_key: ProjectKey
    row: TimesheetRow


def to_stored(row: TimesheetRow) -> StoredRow:
    return StoredRow(
        day=row.day,
        project=row.project.name,
        path=row.project.path,
        label=row.project.label,
        export_name=row.project.export_name,
        ticket=row.ticket,
        tickets=row.tickets,
        description=row.description,
        items=row.items,
        spans=[(span.start, span.end, span.manual) for span in row.spans],
        terms=row.terms,
        carried_from=row.carried_from,
        **{name: getattr(row, name) for name in _SHARED_FIELDS},
    )


def published(bill: Bill, by: By, gate: Gate, *, explain: bool = False) -> list[TimesheetRow]:
    """Return the bill's rows that `--project` and `--ticket` show. The caller has chosen the bill by its client."""
    return [row for _, row in keyed(bill, by, gate, explain=explain)]


def keyed(bill: Bill, by: By, gate: Gate, *, explain: bool = False) -> list[KeyedRow]:
    """Return the rows that `published` does, each with its project's key."""
    any_client = replace(gate.filter, clients=frozenset())
    typed_projects = {
        *any_client.names,
        *any_client.tails,
        *any_client.paths,
        *map(paths.portable, any_client.paths),
    }
    project_keys = {
        filter_key("project", spelling) for typed in typed_projects for spelling in encodings(typed)
    }
    ticket_keys = {filter_key("ticket", typed) for typed in any_client.tickets}
    shown = [
        row
        for row in bill.rows["ticket" if any_client.tickets else by]
        if (any_client.shows(RawProject(row.project, row.path)) or project_keys.intersection(row.filter_keys))
        and (any_client.shows_ticket(row.ticket or "") or ticket_keys.intersection(row.filter_keys))
    ]
    if any_client.tickets and by != "ticket":
        shown = list(_split_by_span(shown, bill) if by == "span" else _join_by_day(shown, bill))
    return [
        KeyedRow(stored_key(row, bill), _published_row(row, bill, by, gate, explain=explain)) for row in shown
    ]


def keyed_live(rows: list[TimesheetRow], live: LiveTimesheet) -> list[KeyedRow]:
    """Give each of the rows, which came from `live`, its project's key."""
    raw_projects = {project_day.project for day in live.visible.days for project_day in day.projects}
    keys = {live.visible.project(raw).number: raw_key(raw.name, raw.path) for raw in raw_projects}
    return [KeyedRow(keys[row.project.number], row) for row in rows]


@cache
def raw_key(name: str, path: str) -> ProjectKey:
    """Return the key of a project that has this name and path before masking."""
    return ProjectKey(filter_key("project", name), filter_key("project", path) if "/" in path else "")


def folder_keys(path: str) -> set[str]:
    """Return the keys that a bill may have for a project's path, whichever system closed it."""
    folder = paths.portable(path)
    return {filter_key("project", spelling) for spelling in encodings(folder)} if "/" in folder else set()


def stored_key(row: StoredRow, bill: Bill) -> ProjectKey:
    """Return the key of a stored row's project.

    Its `filter_keys` are, in this order: its ticket's if that is masked, and then, if the project is masked,
    those of its name, its path and the path's tails. A row by day never has a ticket's, which tells them apart.
    """
    keys = row.filter_keys
    if keys and not any(keys == day_row.filter_keys for day_row in bill.rows["day"]):
        keys = keys[1:]
    if not keys:
        return raw_key(row.project, row.path)
    return ProjectKey(keys[0], keys[1] if len(keys) > 1 else "")


def merge(closed: list[KeyedRow], live: list[KeyedRow]) -> list[TimesheetRow]:
    """Put stored and live rows in order of time, with one record for each project, whichever run published it."""
    projects: dict[tuple[object, ...], Project] = {}
    in_order = sorted(closed + live, key=lambda keyed_row: keyed_row.row.start)
    for key, row in sorted(in_order, key=_by_name):
        projects.setdefault(_identity(key, row), replace(row.project, number=len(projects)))
    labels = [project.label for project in projects.values()]
    for identity, project in projects.items():
        is_ambiguous = project.client and labels.count(project.label) > 1
        full_label = f"{project.label} ({project.client})" if is_ambiguous else project.label
        projects[identity] = replace(project, full_label=full_label)
    return [replace(row, project=projects[_identity(key, row)]) for key, row in in_order]


def _by_name(keyed_row: KeyedRow) -> tuple[str, ...]:
    project = keyed_row.row.project
    return project.name, project.path, project.client


def _identity(key: ProjectKey, row: TimesheetRow) -> tuple[object, ...]:
    """Return what is equal for rows that can share a record: they are one project's, and show it alike."""
    return key, row.client_key, row.project.name, row.project.path, row.project.export_name


def _join_by_day(by_ticket: list[StoredRow], bill: Bill) -> Iterator[StoredRow]:
    """Join rows by ticket into one for each day and project, rounded on the bill's terms.

    A bill stores no rows by day for just some of its tickets, which `--ticket` asks for.
    """
    groups: dict[tuple[object, ...], list[StoredRow]] = defaultdict(list)
    for row in by_ticket:
        project = stored_key(row, bill), row.project, row.path
        groups[row.day, project, row.terms, row.billable, row.carried_from].append(row)
    for group in groups.values():
        first = group[0]
        seconds = sum(row.seconds for row in group)
        yield replace(
            first,
            ticket=None,
            tickets=[ticket for row in group for ticket in row.tickets],
            description="; ".join(dict.fromkeys(row.description for row in group)),
            items=list(dict.fromkeys(item for row in group for item in row.items)),
            weak=all(row.weak for row in group),
            spans=sorted(span for row in group for span in row.spans),
            **asdict(
                billing.figures(seconds, first.terms, "day", billable=first.billable, like=first.amount)
            ),
        )


def _split_by_span(by_ticket: list[StoredRow], bill: Bill) -> Iterator[StoredRow]:
    """Split rows by ticket into one for each span of counted time, for `--ticket` with `--by span`."""
    # A uid is made from the raw path. If that is masked, only a stored span with the same start still has it.
    uid_by_start = {row.spans[0][0]: row.uid for row in bill.rows["span"]}
    for row in by_ticket:
        for start, end, manual in row.spans:
            figures = billing.figures(end - start, row.terms, "span", billable=row.billable, like=row.amount)
            uid = uid_by_start.get(start) or span_uid(start, row.path or row.project)
            yield replace(row, uid=uid, ticket=None, spans=[(start, end, manual)], **asdict(figures))


def _published_row(row: StoredRow, bill: Bill, by: By, gate: Gate, *, explain: bool) -> TimesheetRow:
    line, spans = gate.line, [Span(*span) for span in row.spans]
    project = Project(
        number=0,
        name=line(row.project),
        path=line(row.path),
        client=line(bill.client),
        label=line(row.label),
        full_label=line(row.label),
        export_name=line(row.export_name),
        is_known=True,
    )
    return TimesheetRow(
        by=by,
        day=row.day,
        start=spans[0].start,
        end=spans[-1].end,
        project=project,
        client_key=bill.client_key,
        ticket=row.ticket and gate.ticket(row.ticket),
        tickets=list(map(gate.ticket, row.tickets)),
        description=line(row.description),
        items=list(map(line, row.items)),
        terms=row.terms,
        spans=spans,
        explanation=Explanation(spans, []) if explain else None,
        carried_from=line(row.carried_from),
        **{name: getattr(row, name) for name in _SHARED_FIELDS},
    )
