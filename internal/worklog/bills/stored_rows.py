"""Published rows into a closed bill, and back out through the gate, as a pattern may have been added since."""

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


def stored(row: Row) -> StoredRow:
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


def rows(bill: Bill, by: By, gate: Gate, *, explain: bool = False) -> list[Row]:
    """Those that the filter shows. The caller has chosen the bill by its client."""
    any_client = replace(gate.filter, clients=frozenset())
    projects = {filter_key("project", each) for each in any_client.names | any_client.paths}
    tickets = {filter_key("ticket", each) for each in any_client.tickets}
    own = [
        row
        for row in bill.rows["ticket" if any_client.tickets else by]
        if (any_client.shows(RawProject(row.project, row.path)) or projects.intersection(row.filter_keys))
        and (any_client.shows_ticket(row.ticket or "") or tickets.intersection(row.filter_keys))
    ]
    if any_client.tickets and by != "ticket":
        own = list(_tickets_by_span(own) if by == "span" else _tickets_by_day(own))
    return [_published(row, bill, gate, explain) for row in own]


def merged(closed: list[Row], live: list[Row]) -> list[Row]:
    """In order, and with one record for each project, however many runs have published it."""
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
    return row.project.name, row.project.path, row.project.export_name, row.client_key


def _tickets_by_day(by_ticket: list[StoredRow]) -> Iterator[StoredRow]:
    """A bill has no rows for `--ticket`, so they are put together on its terms."""
    groups: dict[tuple[object, ...], list[StoredRow]] = defaultdict(list)
    for row in by_ticket:
        groups[row.day, row.project, row.path, row.terms, row.billable].append(row)
    for first, *others in groups.values():
        own = first, *others
        seconds = sum(row.seconds for row in own)
        yield replace(
            first,
            ticket=None,
            tickets=[ticket for row in own for ticket in row.tickets],
            description="; ".join(dict.fromkeys(row.description for row in own)),
            items=list(dict.fromkeys(item for row in own for item in row.items)),
            spans=sorted(span for row in own for span in row.spans),
            **asdict(billing.figures(seconds, first.terms, "day", billable=first.billable)),
        )


def _tickets_by_span(by_ticket: list[StoredRow]) -> Iterator[StoredRow]:
    for row in by_ticket:
        for start, end, manual in row.spans:
            figures = billing.figures(end - start, row.terms, "span", billable=row.billable)
            uid = span_uid(start, row.path or row.project)
            yield replace(row, uid=uid, ticket=None, spans=[(start, end, manual)], **asdict(figures))


def _published(row: StoredRow, bill: Bill, gate: Gate, explain: bool) -> Row:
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
