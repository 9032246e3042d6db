"""Applies the user's `[[projects]]` rules to directories and names."""

import os
import posixpath
import re

from worklog.masking import MASK, Masker
from worklog.model import NO_PROJECT, Names, Project, Session
from worklog.settings.schema import ProjectRule, Settings, client_names
from worklog.timeline import paths
from worklog.timeline.repositories import Repositories

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _globs(rule: ProjectRule, mask: Masker) -> list[re.Pattern[str]]:
    """The ledger stores directories masked, so each glob is also tried masked alike."""
    return [_glob(spelling) for pattern in rule.match for spelling in {pattern, mask.line(pattern)}]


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
        if len(piece) > 2 and piece.startswith("[") and piece != MASK:
            members = piece.replace("[!", "[^")
            ordered = all(low <= high for low, high in re.findall(r"(?=(.)-(.))", piece[1:-1]))
            pieces.append(members if ordered and "--" not in piece else re.escape(piece))
        else:
            pieces.append(_WILDCARDS.get(piece) or re.escape(piece))
    return "".join(pieces)


class Projects:
    def __init__(self, settings: Settings, repositories: Repositories, mask: Masker) -> None:
        self.repositories, self._mask = repositories, mask
        self._rules = [(rule, _globs(rule, mask)) for rule in settings.projects]
        self._clients = client_names(settings)
        self.has_exclusions = any(rule.exclude for rule in settings.projects)
        self._spellings: dict[str, str] = {}
        self._found: dict[tuple[str, str], Project] = {}

    def client(self, name: str) -> str:
        """Its one spelling, unmasked."""
        return self._clients.setdefault(name.casefold(), name)

    def of_sessions(self, sessions: list[Session]) -> list[tuple[Session, Project]]:
        # Where letter case is free, one spelling is chosen for each directory before any is used.
        for root in sorted({self.repositories.root(s.cwd, s.remote, s.repository) for s in sessions}):
            self._spellings.setdefault(paths.identity(root), root)
        return [(session, self.of(session.cwd, session.remote, session.repository)) for session in sessions]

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
        if rule.name and not rule.exclude:
            return self._named([other for other, _ in self._rules if other.name == rule.name])
        return self._at(root, rule.client, rule.exclude)

    def _at(self, root: str, client: str = "", excluded: bool = False) -> Project:
        root = self._spellings.setdefault(paths.identity(root), root)
        return self._project(posixpath.basename(root) or root, paths.native(root), client, excluded)

    def _named(self, rules: list[ProjectRule]) -> Project:
        """The project that rules of one name make. Its path is their first glob."""
        shown = [rule for rule in rules if not rule.exclude]
        path = next((pattern for rule in shown for pattern in rule.match), "")
        return self._project(
            rules[0].name, path, next((rule.client for rule in rules if rule.client), ""), not shown
        )

    def _project(self, name: str, path: str, client: str, excluded: bool) -> Project:
        raw, line = Names(name, path, self.client(client)), self._mask.line
        return Project(line(raw.name), line(raw.path), line(raw.client), excluded, raw)

    def with_client(self, project: Project, client: str) -> Project:
        return (
            self._project(project.raw.name, project.raw.path, client, project.excluded) if client else project
        )

    def for_name(self, name: str) -> Project:
        """The project of a manual entry that joins no other."""
        exact = [rule for rule, _ in self._rules if rule.name == name]
        if rules := exact or [rule for rule, _ in self._rules if rule.name.casefold() == name.casefold()]:
            return self._named(rules)
        return self._project(self._spellings.setdefault(name.casefold(), name), "", "", False)


def is_path(text: str) -> bool:
    return bool(re.match(r"[/\\]|~(?:[/\\]|$)|\.\.?(?:[/\\]|$)|[A-Za-z]:[\\/]", text))


def absolute(text: str, base: str) -> str:
    text = os.path.expanduser(text)
    return os.path.normpath(os.path.join(base, text)) if text.startswith(".") else text
