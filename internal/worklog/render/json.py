"""JSON output, and the JSON form of reports, events and notices. Its field names are public."""

import msgspec

from worklog.core import clock, ranges
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.results.events import CommandEvent, EditorEvent, Event, ManualEvent, SessionEvent
from worklog.results.report import Cap, ProjectDay, Report

SCHEMA = 1

Json = dict[str, object]

# A session's fields that `meta` has unless they are empty or false.
_OPTIONAL_META = (
    "user_actions",
    "automatic_messages",
    "originator",
    "cli_version",
    "parent",
    "forked_from",
    "archived",
    "headless",
    "recovered",
    "directories",
    "branch",
    "model",
    "files_changed",
)


def json_line(value: object) -> str:
    """Encode the value as one line of JSON."""
    return _escape_separators(msgspec.json.encode(value)) + "\n"


def document(value: object) -> str:
    """Encode the value as indented JSON."""
    return _escape_separators(msgspec.json.format(msgspec.json.encode(value), indent=2)) + "\n"


def _escape_separators(data: bytes) -> str:
    """Decode JSON and escape U+2028 and U+2029, at which some readers split lines."""
    return data.decode().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def notice_json(notice: Notice) -> dict[str, str]:
    return {"code": notice.code, "level": notice.level, "source": notice.source, "message": notice.message}


def range_json(when: Range) -> dict[str, str]:
    start, end = ranges.bounds(when)
    return {"start": clock.iso(start), "end": clock.iso(end), "tz": str(when.tz)}


def cap_json(cap: Cap) -> Json:
    month = f"{cap.month:%Y-%m}"
    return {
        "client": cap.client,
        "month": month,
        "seconds": cap.seconds,
        "billed_seconds": cap.billed_seconds,
    }


def event_json(event: Event) -> Json:
    return {
        "kind": event.kind,
        "source": event.source,
        "date": event.day.isoformat(),
        "start": clock.iso(event.start),
        "end": clock.iso(event.end),
        "project": event.directory,
        "ref": event.ref,
        "title": event.title,
        "meta": _meta(event),
    }


def _meta(event: Event) -> Json:
    """Return the event's `meta` object: the fields that only its kind has."""
    if isinstance(event, SessionEvent):
        counts: Json = {
            "agent": event.source,
            "user_messages": event.user_messages,
            "agent_messages": event.agent_messages,
        }
        if event.tasks is not None:
            counts["tasks"] = event.tasks
        return counts | {name: value for name in _OPTIONAL_META if (value := getattr(event, name))}
    if isinstance(event, CommandEvent):
        return {"command": event.command}
    if isinstance(event, EditorEvent):
        return {"branch": event.branch} if event.branch else {}
    if isinstance(event, ManualEvent):
        names: Json = {name: value for name in ("client", "ticket") if (value := getattr(event, name))}
        return names if event.billable else names | {"billable": False}
    return {}


def project_day_json(project_day: ProjectDay, summary: bool) -> Json:
    return {
        "name": project_day.project.name,
        "path": project_day.project.path,
        "client": project_day.project.client or None,
        "seconds": project_day.seconds,
        "agent_seconds": project_day.agent_seconds,
        "tickets": [
            {"ticket": ticket or None, "seconds": seconds} for ticket, seconds in project_day.tickets
        ],
        **({} if summary else {"events": list(map(event_json, project_day.events))}),
    }


def report_json(report: Report, summary: bool = False) -> Json:
    return {
        "schema": SCHEMA,
        "range": range_json(report.range),
        "seconds": report.seconds,
        "uncounted_seconds": report.uncounted_seconds,
        "days": [
            {
                "date": day.date.isoformat(),
                "seconds": day.seconds,
                "uncounted_seconds": day.uncounted_seconds,
                **({"at_keyboard_seconds": day.at_keyboard_seconds} if day.at_keyboard_seconds else {}),
                "projects": [project_day_json(project_day, summary) for project_day in day.projects],
            }
            for day in report.days
        ],
        **({"caps": list(map(cap_json, report.caps))} if report.caps else {}),
        "warnings": list(map(notice_json, report.notices)),
    }


def report_document(report: Report, summary: bool) -> str:
    """Return the report as the text of a JSON document."""
    return document(report_json(report, summary))
