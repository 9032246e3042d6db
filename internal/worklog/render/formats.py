"""The table of the report's formats. A renderer is imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from worklog.render.terminal import Terminal
from worklog.results.report import Report

_RENDERERS = {
    "text": "text:report_text",
    "markdown": "markdown:report_markdown",
    "html": "html:report_html",
    "json": "json:report_document",
}


def load_function(reference: str, package: str = "worklog.render") -> Callable[..., Any]:
    """Import the function that a table of formats names as "module:function"."""
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"{package}.{module}"), name)
    return function


def render_report(
    report: Report, format: str, terminal: Terminal, *, hints: bool = True, summary: bool = False
) -> str:
    """Return the report in the given format. A `summary` has only totals.

    Only text has `hints`. They are for someone at the keyboard, who can run the command again.
    """
    render: Callable[..., str] = load_function(_RENDERERS[format])
    if format == "text":
        return render(report, terminal, hints=hints, summary=summary)
    return render(report, summary)
