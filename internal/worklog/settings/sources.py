"""The `[sources]` tables, which say what is read and where it lies. docs/settings.md describes them."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from worklog.core import files
from worklog.core.ids import underscored
from worklog.model import catalog
from worklog.model.session import Session
from worklog.settings.values import Encoding, Location, Locations, Patterns, SettingsTable, Texts


class SourceSettings(SettingsTable):
    """What every table under `[sources]` has."""

    enabled: bool = True

    @property
    def is_read(self) -> bool:
        """Whether a run reads this source. Some sources need more than `enabled`, such as a file."""
        return self.enabled


class AgentSettings(SourceSettings):
    """An agent's table under `[sources]`."""

    home: Location | None = None
    extra_homes: Locations = []
    exclude_originators: Texts = []

    @property
    def reads_archived(self) -> bool:
        """Whether the agent's archived sessions count."""
        return True


class CodexSettings(AgentSettings):
    sessions_dir: Location | None = None
    archived_dir: Location | None = None
    session_index: Location | None = None
    include_archived: bool = True
    find_resumed: bool = True
    state_db: bool = False

    @property
    def reads_archived(self) -> bool:
        return self.include_archived


class GitSettings(SourceSettings):
    roots: Locations = []
    authors: Texts = []
    exclude_branches: Texts = []


class ShellSettings(SourceSettings):
    enabled: bool = False
    files: Locations = []
    exclude: Patterns = []


class ManualSettings(SourceSettings):
    path: Location | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    encoding: Encoding | None = None

    @property
    def file(self) -> Path:
        """The manual file: the one that `path` names, or else the usual one."""
        return self.path or usual_manual_file()

    @property
    def is_read(self) -> bool:
        return self.enabled and (self.path is not None or os.path.lexists(self.file))


class CalendarSettings(SourceSettings):
    files: Locations = []
    emails: Texts = []
    synced: bool = False

    @property
    def is_read(self) -> bool:
        return self.enabled and bool(self.files)


class EditorSettings(SourceSettings):
    home: Location | None = None
    extra_homes: Locations = []


class ActivityWatchSettings(SourceSettings):
    home: Location | None = None


class UnreadSettings(SourceSettings):
    """The warnings about agents that worklog cannot read."""

    ignore: Texts = []

    @field_validator("ignore")
    @classmethod
    def _agents_exist(cls, names: list[str]) -> list[str]:
        normalised = [re.sub("[_ ]", "-", name.lower()) for name in names]
        for name in normalised:
            if name not in catalog.UNREAD_AGENTS:
                raise ValueError(f"unknown agent '{name}'. Use any of {', '.join(catalog.UNREAD_AGENTS)}.")
        return normalised


class Sources(SettingsTable):
    """The `[sources]` table, with one table for each source."""

    codex: CodexSettings = Field(default_factory=CodexSettings.model_construct)
    claude_code: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    opencode: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    pi: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    grok: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    gemini: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    copilot: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    qwen: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    vscode: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    cursor: AgentSettings = Field(default_factory=AgentSettings.model_construct)
    git: GitSettings = Field(default_factory=GitSettings.model_construct)
    shell: ShellSettings = Field(default_factory=ShellSettings.model_construct)
    manual: ManualSettings = Field(default_factory=ManualSettings.model_construct)
    calendar: CalendarSettings = Field(default_factory=CalendarSettings.model_construct)
    editor: EditorSettings = Field(default_factory=EditorSettings.model_construct)
    activitywatch: ActivityWatchSettings = Field(default_factory=ActivityWatchSettings.model_construct)
    unread: UnreadSettings = Field(default_factory=UnreadSettings.model_construct)

    def agent(self, name: str) -> AgentSettings:
        """Return an agent's settings, or the defaults for an agent that only a newer release's ledger knows."""
        table = getattr(self, underscored(name), None)
        return table if isinstance(table, AgentSettings) else AgentSettings.model_construct()

    def is_enabled(self, name: str) -> bool:
        """Tell whether a source is on. Its saved records then count, even if it has nothing to read here."""
        block: SourceSettings = getattr(self, underscored(name))
        return block.enabled

    def excludes(self, session: Session) -> bool:
        """Tell whether the program that started the session is in its agent's `exclude_originators`."""
        return session.originator in self.agent(session.source).exclude_originators


def usual_manual_file() -> Path:
    return files.data_dir() / "worklog" / "hours.csv"
