"""Where a digest goes: stdout, a file, or a service through Apprise."""

import html
import logging
import threading
from typing import Any

from worklog.core.errors import RunError, UsageError
from worklog.masking import redacted_url
from worklog.render import chat, digest_outline
from worklog.render.digest import html_messages, render_digest
from worklog.results.digest import Digest
from worklog_cli.streams import ClosedPipeError, emit

DEADLINE_SECONDS = 20  # for each message

# By Apprise's names. These have `*bold*` but no backslash escapes, which Apprise would pass on.
_WITHOUT_ESCAPES = ("Slack", "Google Chat", "WAHA", "Whapi.Cloud", "Evolution API", "Zoho Cliq")
# These get HTML unless their URL asks otherwise, as their Markdown lacks some of the escapes.
_BETTER_IN_HTML = ("Matrix", "Pushover", "Telegram")


class PrintedDestination:
    """Writes the digest to stdout or a file. A dry run passes the `key` of the destination that it stands in for."""

    def __init__(self, format: str, output: str | None, full: bool, key: str = "") -> None:
        self._format, self._output, self._full = format, output, full
        # All files of a format share one key in the bookmark, as their names often hold the date.
        self.key = key or ("local" if format == "markdown" else f"local {format}")

    def send(self, digest: Digest) -> None:
        try:
            emit(render_digest(digest, self._format, self._full), self._output)
        except ClosedPipeError:
            raise RunError("the digest was not delivered: whatever reads stdout has gone.") from None


class AppriseDestination:
    """Sends the digest to one Apprise URL, in as many messages as the service needs.

    Errors name it by its number and its redacted URL, as a URL may hold a secret.
    """

    def __init__(self, url: str, number: int, plugin: Any, full: bool) -> None:
        self.key, self._plugin, self._full = url, plugin, full
        self._name = f"target {number} ({redacted_url(url)})"

    def send(self, digest: Digest) -> None:
        title = f"Worklog: {digest_outline.subject(digest)}"
        # Room is left for the title, which some services count, and for markup that grows when converted.
        limit = max(40, (self._plugin.body_maxlen - len(title) - 12) * 4 // 5)
        parts, format = self._messages(digest, limit)
        for number, part in enumerate(parts, 1):
            self._deliver(title + (f" ({number}/{len(parts)})" if len(parts) > 1 else ""), part, format)

    def _messages(self, digest: Digest, limit: int) -> tuple[list[str], str | None]:
        """Return the messages in the service's markup, and the format to declare. With None, Apprise converts nothing."""
        service = str(self._plugin.service_name)
        format = self._plugin.resolve_format("html" if service in _BETTER_IN_HTML else "markdown").value
        if format == "html":
            return html_messages(digest, self._full, limit), format
        if format == "markdown" and service in _WITHOUT_ESCAPES:
            parts = chat.split(render_digest(digest, "chat", self._full), limit)
            return parts, format if service == "Slack" else None
        text = render_digest(digest, format, self._full)
        return chat.split(_with_own_escapes(text, service) if format == "markdown" else text, limit), format

    def _deliver(self, title: str, body: str, format: str | None) -> None:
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


def _with_own_escapes(markdown: str, service: str) -> str:
    """Adapt Markdown's escapes to a chat, which takes a backslash and would show an entity as it is."""
    if service in ("Matrix", "Pushover"):
        return markdown  # Apprise makes HTML of it
    if service == "Telegram":
        markdown = markdown.replace("\\]", "]")
    return markdown.replace("&lt;", "\\<").replace("&gt;", "\\>").replace("&amp;", "\\&")


def _with_entities(body: str, *_: object, **__: object) -> str:
    """Escape the three characters that Slack wants as entities."""
    return html.escape(body, quote=False)


def services(urls: list[str], full: bool) -> list[AppriseDestination]:
    """Return a destination for each URL. Raise UsageError if Apprise is missing or does not know a URL."""
    if not urls:
        return []
    try:
        from apprise import Apprise, AppriseAsset, OverflowMode
    except ImportError:
        raise UsageError(
            "delivery needs Apprise. In worklog's folder, run: "
            "pip install '.[notify]', or pipx install --force '.[notify]'"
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
        if plugin.service_name == "Slack":
            # Its own conversion keeps backslashes, and with no format declared it makes a ping of `!channel>`.
            plugin.dialect_convert = _with_entities  # type: ignore[method-assign]
        destinations.append(AppriseDestination(url, number, plugin, full))
    return destinations
