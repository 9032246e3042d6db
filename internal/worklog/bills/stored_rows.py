"""Turns a timesheet's rows into a bill's, and back.

On the way back they pass the gate again, as a masking pattern may have been added since.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from worklog.bills.format import Bill, StoredRow
from worklog.compute import billing
from worklog.core.ids import filter_key, span_uid
from worklog.model.project import Project as RawProject
from worklog.publish.gate import Gate
from worklog.results.report import Project, Span
from worklog.results.timesheet import By, Explanation, Figures, Row

_SHARED_FIELDS = ("uid", "filter_keys", "billable", *Figures.__struct_fields__)


def to_stored(row: Row) -> StoredRow:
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
        **{name: getattr(row, name) for name in _SHARED_FIELDS},
    )


def published(bill: Bill, by: By, gate: Gate, *, explain: bool = False) -> list[Row]:
    """Return the bill's rows that `--project` and `--ticket` show. The caller has chosen the bill by its client."""
    any_client = replace(gate.filter, clients=frozenset())
    project_keys = {filter_key("project", typed) for typed in any_client.names | any_client.paths}
    ticket_keys = {filter_key("ticket", typed) for typed in any_client.tickets}
    shown = [
        row
        for row in bill.rows["ticket" if any_client.tickets else by]
        if (any_client.shows(RawProject(row.project, row.path)) or project_keys.intersection(row.filter_keys))
        and (any_client.shows_ticket(row.ticket or "") or ticket_keys.intersection(row.filter_keys))
    ]
    if any_client.tickets and by != "ticket":
        shown = list(_split_by_span(shown) if by == "span" else _join_by_day(shown))
    return [_published_row(row, bill, gate, explain) for row in shown]


def merge(closed: list[Row], live: list[Row]) -> list[Row]:
    """Put stored and live rows in order of time, with one record for each project, whichever run published it."""
    projects: dict[tuple[str, ...], Project] = {}
    in_order = sorted(closed + live, key=lambda row: row.start)
    for row in sorted(in_order, key=lambda row: (row.project.name, row.project.path, row.project.client)):
        projects.setdefault(_identity(row), replace(row.project, number=len(projects)))
    labels = [project.label for project in projects.values()]
    for identity, project in projects.items():
        is_ambiguous = project.client and labels.count(project.label) > 1
        full_label = f"{project.label} ({project.client})" if is_ambiguous else project.label
        projects[identity] = replace(project, full_label=full_label)
    return [replace(row, project=projects[_identity(row)]) for row in in_order]


def _identity(row: Row) -> tuple[str, ...]:
    """Return what is equal for the rows of one project."""
    return row.project.name, row.project.path, row.project.export_name, row.client_key


def _join_by_day(by_ticket: list[StoredRow]) -> Iterator[StoredRow]:
    """Join rows by ticket into one for each day and project, rounded on the bill's terms.

    A bill stores no rows by day for just some of its tickets, which `--ticket` asks for.
    """
    groups: dict[tuple[object, ...], list[StoredRow]] = defaultdict(list)
    for row in by_ticket:
        groups[row.day, row.project, row.path, row.terms, row.billable].append(row)
    for group in groups.values():
        first = group[0]
        seconds = sum(row.seconds for row in group)
        yield replace(
            first,
            ticket=None,
            tickets=[ticket for row in group for ticket in row.tickets],
            description="; ".join(dict.fromkeys(row.description for row in group)),
            items=list(dict.fromkeys(item for row in group for item in row.items)),
            spans=sorted(span for row in group for span in row.spans),
            **asdict(billing.figures(seconds, first.terms, "day", billable=first.billable)),
        )


def _split_by_span(by_ticket: list[StoredRow]) -> Iterator[StoredRow]:
    """Split rows by ticket into one for each span, for `--ticket` with `--by span`."""
    for row in by_ticket:
        for start, end, manual in row.spans:
            figures = billing.figures(end - start, row.terms, "span", billable=row.billable)
            uid = span_uid(start, row.path or row.project)
            yield replace(row, uid=uid, ticket=None, spans=[(start, end, manual)], **asdict(figures))


def _published_row(row: StoredRow, bill: Bill, gate: Gate, explain: bool) -> Row:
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
    return Row(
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
        evidence=Explanation(spans, []) if explain else None,
        **{name: getattr(row, name) for name in _SHARED_FIELDS},
    )
