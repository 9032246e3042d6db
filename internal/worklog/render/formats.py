"""The report in each of its formats. A renderer is imported only when it is used."""

from worklog.render.terminal import Terminal
from worklog.results.report import Report


def rendered(
    report: Report, format: str, terminal: Terminal, *, hints: bool = True, summary: bool = False
) -> str:
    """`hints` are for someone at the keyboard, who can run the command again. A `summary` has only totals."""
    if format == "json":
        from worklog.render.json import document, report_json

        return document(report_json(report, summary))
    if format == "html":
        from worklog.render.html import report_html

        return report_html(report, summary)
    if format == "markdown":
        from worklog.render.markdown import report_markdown

        return report_markdown(report, summary)
    from worklog.render.text import report_text

    return report_text(report, terminal, hints=hints, summary=summary)
