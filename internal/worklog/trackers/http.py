"""All traffic with a tracker. Requests go to one base URL only, and no redirect or link is followed."""

import json
import math
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Literal, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from worklog.core import clock
from worklog.core.errors import reason
from worklog.masking import MASK
from worklog.settings.trackers import is_loopback
from worklog.trackers.budget import Budget
from worklog.trackers.errors import LimitError, LostReplyError, RefusedError, TrackerError
from worklog.version import __version__

Reply = TypeVar("Reply")
Query = Mapping[str, str | int]

TIMEOUT = httpx.Timeout(30, connect=10)
_BACKOFF_SECONDS = (1, 2, 4)  # before each further try, unless the tracker says how long to wait
_LONGEST_WAIT_SECONDS = 60  # a longer one ends the run
_SETTLING_SECONDS = 2
_PACE_SECONDS = 1  # between requests, once the tracker has refused a burst
_MOST_PAGES = 500
_LONGEST_MESSAGE = 200


def segment(name: str | int) -> str:
    """Spell an id as one part of a URL's path."""
    return quote(str(name), safe="").replace(".", "%2E")


class Http:
    """Sends JSON requests to one service, within its `budget`.

    It holds the token and its encoded forms, and takes them out of every message. A read is tried again after a
    failure. A write is sent again only if the tracker has answered that it came too soon. If it does not say for how
    long, all later requests are paced, as each refused one would cost one of the hour's.
    """

    def __init__(self, label: str, url: str, token: str, budget: Budget) -> None:
        self.label, self.url, self.token, self.budget = label, url, token, budget
        self._secrets = [token, quote(token, safe=""), json.dumps(token)[1:-1]]
        self._is_paced = False
        try:
            # A proxy could read plain http, and its loopback is another machine's.
            self._client = httpx.Client(
                timeout=TIMEOUT, follow_redirects=False, trust_env=not is_loopback(url)
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL):
            raise TrackerError(
                "a proxy or certificate that the environment names cannot be used. "
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None
        self.add_headers({"Accept": "application/json", "User-Agent": f"worklog/{__version__}"})

    def close(self) -> None:
        self._client.close()

    def add_headers(self, headers: Mapping[str, str]) -> None:
        self._client.headers.update(headers)

    def sign_in(self, user: str, password: str) -> None:
        """Use Basic authentication."""
        credentials = b64encode(f"{user}:{password}".encode()).decode()
        self._secrets.insert(0, credentials.rstrip("="))
        self.add_headers({"Authorization": f"Basic {credentials}"})

    def get(
        self, path: str, shape: type[Reply], query: Query | None = None, *, is_free: bool = False
    ) -> Reply:
        """Read something. A request that `is_free` does not count against the budget."""
        return self._decoded(self._answer("GET", path, query, is_free=is_free), shape)

    def get_page(self, path: str, shape: type[Reply], query: Query) -> tuple[Reply, Mapping[str, str]]:
        """Read a page of a list, with the reply's headers."""
        response = self._answer("GET", path, query)
        return self._decoded(response, shape), response.headers

    def write(
        self,
        method: Literal["POST", "PUT", "PATCH"],
        path: str,
        shape: type[Reply],
        *,
        body: Mapping[str, object],
        query: Query | None = None,
    ) -> Reply:
        return self._decoded(self._answer(method, path, query, body=body), shape)

    def delete(self, path: str, query: Query | None = None) -> None:
        if _is_web_page(self._answer("DELETE", path, query)):
            raise LostReplyError(f"a web page came in place of {self.label}'s answer.")

    def page_numbers(self) -> Iterator[int]:
        """Count pages from 1, and raise if the list never ends. A list that was cut short would look like deletions."""
        yield from range(1, _MOST_PAGES + 1)
        raise TrackerError(f"a list at {self.label} has no end after {_MOST_PAGES} pages.")

    def let_settle(self) -> None:
        """Give the tracker a moment to finish a write whose reply was lost."""
        sleep(_SETTLING_SECONDS)

    def _answer(
        self,
        method: str,
        path: str,
        query: Query | None,
        *,
        body: Mapping[str, object] | None = None,
        is_free: bool = False,
    ) -> httpx.Response:
        """Return the successful answer to a request, or raise a TrackerError."""
        if self._is_paced:
            sleep(_PACE_SECONDS)
        backoffs = iter(_BACKOFF_SECONDS)
        while True:
            backoff = next(backoffs, None)
            may_repeat = method == "GET" and backoff is not None
            self._spend(is_free=is_free)
            try:
                response = self._client.request(method, self.url + path, params=query, json=body)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                if not may_repeat or isinstance(error, httpx.TimeoutException):
                    raise LostReplyError(
                        f"no answer from {self.label}: {self._safe(reason(error))}."
                    ) from None
                sleep(backoff or 0)
                continue
            if response.is_success:
                return response
            if response.status_code in (402, 429) or (response.is_server_error and may_repeat):
                self._wait(response, backoff)
            else:
                raise self._error(response)

    def _spend(self, *, is_free: bool) -> None:
        if until := self.budget.paused_until:
            raise LimitError(f"{self.label} has asked for a pause.", until)
        if not is_free:
            if self.budget.left == 0:
                raise LimitError(f"this hour's requests to {self.label} are used up.", self.budget.renews_at)
            self.budget.spend()

    def _wait(self, response: httpx.Response, backoff: int | None) -> None:
        """Wait until a request may be sent again, or raise LimitError if that is too far off or it has no tries left."""
        asked = self._asked_wait(response)
        is_hourly = response.status_code == 402
        if backoff is not None and not is_hourly and (asked or 0) <= _LONGEST_WAIT_SECONDS:
            self._is_paced |= response.status_code == 429 and asked is None
            sleep(backoff if asked is None else asked)
            return
        until = self.budget.clock() + clock.HOUR if asked is None else self.budget.pause(asked)
        raise LimitError(f"{self.label} takes no more requests for now ({self._said(response)}).", until)

    def _asked_wait(self, response: httpx.Response) -> clock.Seconds | None:
        """Return how long the tracker asks to wait, which it may give as seconds or as a date."""
        text = response.headers.get("Retry-After", "")
        if not text and response.status_code == 402:
            text = response.headers.get("X-Toggl-Quota-Resets-In", "")
        with suppress(ValueError, OverflowError):
            return max(0, math.ceil(float(text)))
        with suppress(ValueError, TypeError, OverflowError):
            return max(0, (clock.instant(parsedate_to_datetime(text)) - self.budget.clock()) // clock.SECOND)
        return None

    def _error(self, response: httpx.Response) -> TrackerError:
        status, said = response.status_code, self._said(response)
        if status < 400:
            return TrackerError(
                f"{self.label} answered with a redirect ({status}), which is never followed. Check the tracker's `url`."
            )
        if status == 401 or (status == 403 and response.request.method == "GET"):
            return TrackerError(
                f"{self.label} denies access ({said}). Check the token and the tracker's settings."
            )
        if response.is_server_error or status == 408:
            if (asked := self._asked_wait(response)) and asked > _SETTLING_SECONDS:
                self.budget.pause(asked)
            return LostReplyError(f"{self.label} has failed ({said}).")
        return RefusedError(f"{self.label} has refused it ({said}).", status)

    def _said(self, response: httpx.Response) -> str:
        """Return the status and the gist of an error's body."""
        try:
            text = " ".join(_texts_in(response.json()))
        except (ValueError, RecursionError):
            text = "" if _is_web_page(response) else response.text
        return ": ".join(filter(None, (str(response.status_code), self._safe(text))))

    def _safe(self, text: str) -> str:
        """Take the token out of a text, and only then shorten it."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        text = " ".join(text.split()).rstrip(".")
        return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 1] + "…"

    def _decoded(self, response: httpx.Response, shape: type[Reply]) -> Reply:
        try:
            value = msgspec.json.decode(response.content)
            return msgspec.convert([] if value is None else _without_nulls(value), shape)
        except (ValueError, RecursionError) as error:
            raise LostReplyError(
                f"the answer is not what {self.label} should give ({self._safe(reason(error))}). "
                "Check the tracker's `url`."
            ) from None


def _is_web_page(response: httpx.Response) -> bool:
    return response.text.lstrip().startswith("<")


def _without_nulls(value: object) -> object:
    """Leave out the fields that are null. The services give that for any that is not set, and Toggl for an empty list."""
    if isinstance(value, dict):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _texts_in(value: object) -> Iterator[str]:
    """Yield the strings in a JSON value. Each service has a shape of its own for errors."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
