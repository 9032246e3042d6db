"""The `[trackers.NAME]` tables, which say where `worklog push` sends rows. docs/push.md describes them."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from worklog.settings.values import SettingsTable

Kind = Literal["jira", "harvest", "toggl", "clockify"]

# The settings that only some kinds have.
_KINDS_BY_SETTING: dict[str, tuple[Kind, ...]] = {
    "account": ("harvest",),
    "workspace": ("toggl", "clockify"),
    "task": ("harvest", "toggl", "clockify"),
    "tasks": ("harvest", "toggl", "clockify"),
    "tickets": ("jira",),
}


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


NameOrId = Annotated[str, BeforeValidator(_number_as_text)]


def is_loopback(url: str) -> bool:
    """Tell whether a URL's host is this machine, without looking it up."""
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class TrackerSettings(SettingsTable):
    """One tracker's table.

    `kind` and `client` are optional here, and `push` demands them. WORKLOG_TRACKERS__WORK__TOKEN creates a table even
    if the settings file has no such tracker, and that must not stop other commands.
    """

    kind: Kind | None = None
    client: str = ""
    url: str = ""
    email: str = ""
    token: str = Field(default="", repr=False)
    token_command: str = Field(default="", repr=False)
    account: NameOrId = ""
    workspace: NameOrId = ""
    by: Literal["day", "ticket"] | None = None
    task: NameOrId = ""
    projects: dict[str, NameOrId] = {}
    tasks: dict[str, NameOrId] = {}
    tickets: dict[str, str] = {}
    requests_per_hour: int | None = Field(default=None, ge=0)

    @field_validator("url")
    @classmethod
    def _is_safe_for_a_token(cls, url: str) -> str:
        """Check the URL. No message quotes it, as it may hold a password."""
        if not (url := url.strip()):
            return ""
        if re.search("[@?#]", url):
            raise ValueError("it may hold no user, password or query. Give the token with token_command.")
        parts = re.fullmatch(r"(?ai)(https?)://(?:[\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?(?:/[\w./~-]*)?", url)
        if not parts or int(parts[2] or 0) > 65535:
            raise ValueError('it is no address. Write it as in "https://acme.atlassian.net".')
        if not is_loopback(url) and parts[1].lower() == "http":
            raise ValueError(
                "http would show the token to the network, so it is for loopback only. Use https."
            )
        return url.rstrip("/")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for setting, kinds in _KINDS_BY_SETTING.items():
            if self.kind and self.kind not in kinds and getattr(self, setting):
                raise ValueError(f"{self.kind} has no `{setting}`. Leave it out.")
        if self.kind == "jira" and self.by == "day":
            raise ValueError("Jira takes rows by ticket only. Leave out `by`.")
        return self
