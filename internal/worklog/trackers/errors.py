"""The ways in which a request to a tracker fails. No message holds the token."""

from worklog.core.errors import RunError


class TrackerError(RunError):
    """The tracker cannot be used any further in this run. A write that raises one may have been carried out."""


class LostReplyError(TrackerError):
    """No usable answer came, so nothing tells whether the request was carried out."""


class RefusedError(TrackerError):
    """The tracker has refused this one request, and has not carried it out."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class LimitError(TrackerError):
    """No more requests are allowed until the instant `until`. The request was not carried out."""

    def __init__(self, message: str, until: int) -> None:
        super().__init__(message)
        self.until = until
