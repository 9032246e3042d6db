"""JSON output. Its field names are public."""

from typing import Any

import msgspec

from worklog import clock, ranges
from worklog.model import Notice
from worklog.ranges import Range
from worklog.report import Report

SCHEMA = 1


def line(value: object) -> str:
    """One line even for readers that split at U+2028."""
    return _one_line(msgspec.json.encode(value)) + "\n"


def document(value: object) -> str:
    return _one_line(msgspec.json.format(msgspec.json.encode(value), indent=2)) + "\n"


def _one_line(data: bytes) -> str:
    return data.decode().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def notice_json(found: Notice) -> dict[str, str]:
    return {"code": found.code, "level": found.level, "source": found.source, "message": found.message}


def range_json(when: Range) -> dict[str, str]:
    start, end = ranges.bounds(when)
    return {"start": clock.iso(start), "end": clock.iso(end), "tz": str(when.tz)}


def report_json(report: Report) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "range": range_json(report.timeline.range),
        "seconds": report.seconds,
        "days": [
            {
                "date": day.date.isoformat(),
                "seconds": day.seconds,
                "projects": [
                    {
                        "name": entry.project.name,
                        "path": entry.project.path,
                        "client": entry.project.client or None,
                        "seconds": entry.seconds,
                        "agent_seconds": entry.agent_seconds,
                        "events": [event.as_json() for event in entry.events],
                    }
                    for entry in day.projects
                ],
            }
            for day in report.days
        ],
        "warnings": [notice_json(found) for found in report.timeline.notices],
    }
