"""Applies the user's `[[projects]]` rules, and tells which projects a filtered run may show."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence

from worklog.masking import Masker
from worklog.model import NO_PROJECT, Notice, Project
from worklog.settings.schema import ProjectRule, Settings, client_names
from worklog.timeline import paths
from worklog.timeline.repositories import Repositories

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _glob(pattern: str) -> re.Pattern[str]:
    pattern = paths.portable(pattern)
    # Repositories are known by their real paths, so links in the fixed part are resolved too.
    fixed = re.match(r"(?:[^*?\[]*(?:/|$))?", pattern)
    head = fixed[0].rstrip("/") if fixed else ""
    spellings = {pattern, paths.real(head) + pattern[len(head) :]}
    options = [_translate(spelling) for spelling in spellings] + [re.escape(pattern)]
    return re.compile("|".join(options), re.DOTALL | (re.IGNORECASE if paths.ignores_case(pattern) else 0))


def _translate(pattern: str) -> str:
    pieces = ["(?:.*/)?"] if pattern.startswith("*") else []
    for piece in re.findall(r"(?s)\*\*/?|\[!?[\w-]+\]|.", pattern):
        if len(piece) > 2 and piece.startswith("["):
            members = piece.replace("[!", "[^")
            ordered = all(low <= high for low, high in re.findall(r"(?=(.)-(.))", piece[1:-1]))
            pieces.append(members if ordered and "--" not in piece else re.escape(piece))
        else:
            pieces.append(_WILDCARDS.get(piece) or re.escape(piece))
    return "".join(pieces)


class Projects:
    def __init__(self, settings: Settings, repositories: Repositories, mask: Masker) -> None:
        self.repositories, self._mask = repositories, mask
        self._rules = [(rule, [_glob(pattern) for pattern in rule.match]) for rule in settings.projects]
        self._clients = client_names(settings)
        self.has_exclusions = any(rule.exclude for rule in settings.projects)
        self._spellings: dict[str, str] = {}
        self._found: dict[tuple[str, str], Project] = {}

    def client(self, name: str) -> str:
        return self._mask.line(self._clients.setdefault(name.casefold(), name))

    def learn(self, roots: Iterable[str]) -> None:
        """Where letter case is free, choose one spelling for each directory before any is used."""
        for root in sorted(set(roots)):
            self._spellings.setdefault(paths.identity(root), root)

    def of(self, directory: str, remote: str = "", saved: str = "") -> Project:
        if not directory:
            return NO_PROJECT
        key = directory, self.repositories.root(directory, remote, saved)
        if key not in self._found:
            self._found[key] = self._apply_rules(*key)
        return self._found[key]

    def _apply_rules(self, directory: str, root: str) -> Project:
        plain = paths.portable(directory)
        below = [folder for spelling in (plain, paths.real(plain)) for folder in paths.lineage(spelling)]
        for rule, globs in self._rules:
            if any(glob.fullmatch(folder) for glob in globs for folder in paths.lineage(root)):
                return self._ruled(rule, root)
            if matched := [folder for folder in below if any(glob.fullmatch(folder) for glob in globs)]:
                # A rule for a part of a repository makes that part a project.
                part = paths.real(min(matched, key=len))
                return self._ruled(
                    rule, part if part.startswith(root + "/") and "worktrees/" not in part else root
                )
        return self._at(root)

    def _ruled(self, rule: ProjectRule, root: str) -> Project:
        if rule.name and (named := self.named(rule.name, exact=True)):
            return Project(named.name, named.path, named.client, rule.exclude)
        return self._at(root, self.client(rule.client), rule.exclude)

    def _at(self, root: str, client: str = "", excluded: bool = False) -> Project:
        root = self._spellings.setdefault(paths.identity(root), root)
        name = posixpath.basename(root) or root
        return Project(self._mask.line(name), self._mask.line(paths.native(root)), client, excluded)

    def for_name(self, name: str, client: str) -> Project:
        """The project of a manual entry that joins no other."""
        ruled = self.named(name)
        if ruled is None:
            return Project(self._mask.line(self._spellings.setdefault(name.casefold(), name)), "", client)
        return Project(ruled.name, ruled.path, client or ruled.client, ruled.excluded)

    def named(self, name: str, exact: bool = False) -> Project | None:
        """The project that the rules with this name make. Its path is their first glob."""
        rules = [rule for rule, _ in self._rules if rule.name == name]
        if not rules and not exact:
            rules = [rule for rule, _ in self._rules if rule.name.casefold() == name.casefold()]
        if not rules:
            return None
        path = next((pattern for rule in rules for pattern in rule.match), "")
        client = self.client(next((rule.client for rule in rules if rule.client), ""))
        excluded = all(rule.exclude for rule in rules)
        return Project(self._mask.line(rules[0].name), self._mask.line(path), client, excluded)


def is_path(text: str) -> bool:
    return bool(re.match(r"[/\\]|~(?:[/\\]|$)|\.\.?(?:[/\\]|$)|[A-Za-z]:[\\/]", text))


def absolute(text: str, base: str) -> str:
    text = os.path.expanduser(text)
    return os.path.normpath(os.path.join(base, text)) if text.startswith(".") else text


class View:
    """`--project`, `--client` and `exclude`. They only hide: hours are shared out before they apply."""

    def __init__(self, projects: Projects, wanted: Sequence[str] = (), clients: Sequence[str] = ()) -> None:
        self._projects = projects
        self._names = {name.casefold() for name in wanted}
        directories = [
            text if is_path(text) else "./" + text for text in wanted if is_path(text) or "/" in text
        ]
        self._paths = {
            projects.of(absolute(text, os.getcwd() if text[0] == "." else "")).path for text in directories
        }
        self._clients = {name.casefold() for name in clients}
        self.is_filtered = bool(wanted or clients)

    def shows(self, project: Project) -> bool:
        if project.excluded or (self._clients and project.client.casefold() not in self._clients):
            return False
        if not self._names or project.name.casefold() in self._names or project.path in self._paths:
            return True
        return any("/" in name and project.path.casefold().endswith("/" + name) for name in self._names)

    def shows_file(self, path: str, directory: str, project: Project) -> bool:
        """Whether a session in `directory` may name a file that it changed, perhaps in a hidden project."""
        if not self.is_filtered and not self._projects.has_exclusions:
            return True
        folder = posixpath.dirname(paths.portable(path))
        owner = self._projects.of(folder)
        if owner == project or self.shows(owner):
            return True
        inside = paths.portable(directory) in paths.lineage(folder)
        return inside and not owner.excluded and owner.client in ("", project.client)

    def public(self, found: Notice, mask: Masker) -> Notice:
        """The notice, masked, and without the name of a folder that this view hides."""
        message = found.message
        if found.directory and not self.shows(self._projects.of(found.directory)):
            message = "a folder or repository that this output does not show could not be read"
        return Notice(found.code, found.level, found.source, mask.line(message))
