"""Where a digest goes: stdout, a file, or a service through Apprise."""

import logging
import threading
from typing import Any

from worklog.core.errors import RunError, UsageError
from worklog.masking import redacted_url
from worklog.render import chat, words
from worklog.render.formats import render_report
from worklog.render.terminal import Terminal
from worklog.results.report import Report
from worklog_cli.streams import ClosedPipeError, emit

DEADLINE_SECONDS = 20  # for each message


class PrintedDestination:
    """Writes the digest to stdout or a file. A dry run passes the `key` of the destination that it stands in for."""

    def __init__(self, format: str, output: str | None, key: str = "") -> None:
        self._format, self._output = format, output
        # All files of a format share one key in the bookmark, as their names often hold the date.
        self.key = key or ("local" if format == "markdown" else f"local {format}")

    def send(self, digest: Report) -> None:
        text = render_report(digest, self._format, Terminal(), hints=False)
        try:
            emit(chat.without_mentions(text) if self._format in ("markdown", "text") else text, self._output)
        except ClosedPipeError:
            raise RunError("the digest was not delivered: whatever reads stdout has gone.") from None


class AppriseDestination:
    """Sends the digest to one Apprise URL, in as many messages as the service needs.

    Errors name it by its number and its redacted URL, as a URL may hold a secret.
    """

    def __init__(self, url: str, number: int, plugin: Any) -> None:
        self.key, self._plugin = url, plugin
        self._name = f"target {number} ({redacted_url(url)})"

    def send(self, digest: Report) -> None:
        plugin = self._plugin
        # Apprise turns Markdown into HTML and into each service's own markup, but not into plain text.
        format = "text" if plugin.resolve_format("markdown") == "text" else "markdown"
        text = chat.without_mentions(render_report(digest, format, Terminal(), hints=False))
        if plugin.resolve_format(format) == "markdown":
            # Chat services take a backslash; only the conversion to HTML, for mail, needs entities.
            text = text.replace("&lt;", "\\<").replace("&gt;", "\\>").replace("&amp;", "\\&")
        title = f"Worklog: {words.range_name(digest.range)}"
        # Room is left for the title, which some services count, and for markup that grows when converted.
        parts = chat.split(text, max(40, (plugin.body_maxlen - len(title) - 12) * 4 // 5))
        for number, part in enumerate(parts, 1):
            self._deliver(title + (f" ({number}/{len(parts)})" if len(parts) > 1 else ""), part, format)

    def _deliver(self, title: str, body: str, format: str) -> None:
        """Send one message, and raise RunError unless it arrives before the deadline."""
        from apprise import Apprise

        sender, failure = Apprise(), [f"it gave no answer in {DEADLINE_SECONDS} s"]
        sender.add(self._plugin)

        def attempt() -> None:
            try:
                delivered = sender.notify(body, title, body_format=format)
            except Exception:  # its text could hold the URL
                delivered = None
            failure[0] = "" if delivered else "it could not be reached, or refused the message"

        # A thread, as no timeout of a socket stops a server that answers a byte at a time.
        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        thread.join(DEADLINE_SECONDS)
        if failure[0]:
            raise RunError(f"the digest was not delivered to {self._name}: {failure[0]}.")


def services(urls: list[str]) -> list[AppriseDestination]:
    """Return a destination for each URL. Raise UsageError if Apprise is missing or does not know a URL."""
    if not urls:
        return []
    try:
        from apprise import Apprise, AppriseAsset, OverflowMode
    except ImportError:
        raise UsageError(
            "delivery needs Apprise. In worklog's folder, run: "
            "pip install '.[notify]', or pipx install --force '.[notify,calendar]'"
        ) from None
    # Its log lines quote URLs.
    logging.disable(logging.CRITICAL)
    destinations = []
    for number, url in enumerate(urls, 1):
        plugin = Apprise.instantiate(url, asset=AppriseAsset(async_mode=False))
        if plugin is None:
            raise UsageError(
                f"target {number} ({redacted_url(url)}) of --notify and digest.notify is not an Apprise URL. "
                "Write it as in mailtos://, slack://, discord:// or ntfy://."
            )
        plugin.overflow_mode = OverflowMode.SPLIT
        destinations.append(AppriseDestination(url, number, plugin))
    return destinations
