"""Gives projects their clients by editing `[[projects]]` rules, and leaves every other project as it was.

The first rule that covers a folder wins, and a rule covers all that is under its folder. So a project that shares its
rule with others gets one of its own, ahead of that one. And a new rule for a folder that holds other projects is
preceded by rules that keep those as they were.
"""

from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, Self

from worklog.core import paths
from worklog.core.names import composed
from worklog.gather.gatherer import project_finder
from worklog.model.project import Project
from worklog.operations.config import as_glob
from worklog.settings.editing import Edit, Insert, Put, edited
from worklog.settings.schema import Settings
from worklog.sources.git import checkouts


class Ruling(NamedTuple):
    """What a rule says of a project, under the names of its settings. None leaves a setting out."""

    client: str | None
    private: bool | None
    exclude: bool | None
    rate: Decimal | None
    billable: bool | None

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(
            client=project.client or None,
            private=project.private or None,
            exclude=project.excluded or None,
            rate=Decimal(project.rate) if project.rate else None,
            billable=None if project.billable else False,
        )


def with_rulings(text: str, file: Path, wanted: dict[Project, Ruling]) -> str:
    """Return the settings' text, changed so that each project has its ruling. Give all projects that must keep theirs."""
    editor = _RuleEditor(text, file)
    folders = [paths.portable(project.path) for project in wanted if project.path]
    # Outer folders first, as their rules may take in the inner ones.
    for project in sorted(wanted, key=lambda project: project.path):
        editor.give(project, wanted[project], folders)
    return editor.text


class _RuleEditor:
    """Holds the settings' text as it is edited, what it then says, and the folders that have got a new ruling."""

    def __init__(self, text: str, file: Path) -> None:
        self._file = file
        self._changed_folders: list[str] = []
        self._load(text)
        self._first_finder = self._finder

    def _load(self, text: str) -> None:
        self.text = text
        settings = Settings.parse(text, self._file)
        self._rules, self._finder = settings.projects, project_finder(settings)

    def give(self, project: Project, ruling: Ruling, all_folders: list[str]) -> None:
        before = Ruling.of(project)
        named = [
            position
            for position, rule in enumerate(self._rules)
            if composed(rule.name) == composed(project.name) and not rule.exclude
            if self._first_finder.is_named_by_rules(project)
        ]
        if named or not project.path:
            edits = _changes(named, before, ruling)
            if not named and ruling != before:
                edits = [Insert("projects", len(self._rules), {"name": project.name, **_settings_of(ruling)})]
        else:
            folder = paths.portable(project.path)
            is_taken_in = any(folder.startswith(outer.rstrip("/") + "/") for outer in self._changed_folders)
            if is_taken_in:
                before = Ruling.of(self._finder.project_of(folder, saved_root=folder))
            edits = self._for_folder(folder, before, ruling, all_folders) if ruling != before else []
        if edits:
            self._load(edited(self.text, edits))

    def _for_folder(self, folder: str, before: Ruling, ruling: Ruling, all_folders: list[str]) -> list[Edit]:
        self._changed_folders.append(folder)
        rules, glob = self._finder.repositories.rules, as_glob(folder)
        winner = rules.first_covering(folder)
        position = next((index for index, rule in enumerate(self._rules) if rule is winner), len(self._rules))
        is_own = winner and [as_glob(written) for written in winner.match] == [glob]
        if is_own and winner and not winner.is_blank:
            return _changes([position], before, ruling)
        edits: list[Edit]
        if is_own:
            edits = _changes([position], before, ruling)
            edits += [] if ruling.client else [Put(("projects", position, "client"), None)]
        else:
            position = len(self._rules) if winner and winner.is_blank else position
            edits = [Insert("projects", position, {"match": [glob], **_settings_of(ruling)})]
        holds_others = any(other.startswith(folder.rstrip("/") + "/") for other in all_folders)
        is_only_a_parent = folder in paths.lineage(checkouts.home()) or (
            holds_others and not self._finder.repositories.is_in_repository(folder)
        )
        if is_only_a_parent:
            # A few chats in the home folder must not decide whose all later projects are.
            inside = {"match": [f"{glob.rstrip('/')}/*"], **_settings_of(before)}
            edits.append(Insert("projects", position, inside))
        return edits


def _settings_of(ruling: Ruling) -> dict[str, object]:
    return {name: value for name, value in ruling._asdict().items() if value is not None}


def _changes(positions: list[int], before: Ruling, after: Ruling) -> list[Edit]:
    return [
        Put(("projects", position, name), new)
        for position in positions
        for name, old, new in zip(Ruling._fields, before, after, strict=True)
        if old != new
    ]
