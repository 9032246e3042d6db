"""Applies the user's `[[projects]]` rules to directories and names."""

import posixpath
import re

from worklog import paths
from worklog.files import real_path
from worklog.gather.merging import AsStored
from worklog.gather.repositories import Repositories
from worklog.masking import MASK
from worklog.model import NO_PROJECT, Project, Session
from worklog.settings.schema import ProjectRule, Settings, client_names

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _globs(rule: ProjectRule, as_stored: AsStored) -> list[re.Pattern[str]]:
    """The ledger stores directories masked, so each glob is also tried masked alike."""
    return [_glob(spelling) for pattern in rule.match for spelling in {pattern, as_stored(pattern)}]


def _glob(pattern: str) -> re.Pattern[str]:
    pattern = paths.portable(pattern)
    # Repositories are known by their real paths, so links in the fixed part are resolved too.
    fixed = re.match(r"(?:[^*?\[]*(?:/|$))?", pattern)
    head = fixed[0].rstrip("/") if fixed else ""
    spellings = {pattern, real_path(head) + pattern[len(head) :]}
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
    """Remembers each answer, and the first spelling that it met of each directory, name and client."""

    def __init__(self, settings: Settings, repositories: Repositories, as_stored: AsStored = str) -> None:
        self.repositories, self.as_stored = repositories, as_stored
        self._rules = [(rule, _globs(rule, as_stored)) for rule in settings.projects]
        self._clients = client_names(settings)
        self.has_exclusions = any(rule.exclude for rule in settings.projects)
        self._spellings: dict[str, str] = {}
        self._known: dict[tuple[str, str], Project] = {}

    def client(self, name: str) -> str:
        """Its one spelling."""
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
        if key not in self._known:
            self._known[key] = self._apply_rules(*key)
        return self._known[key]

    def _apply_rules(self, directory: str, root: str) -> Project:
        plain = paths.portable(directory)
        below = [folder for spelling in (plain, real_path(plain)) for folder in paths.lineage(spelling)]
        for rule, globs in self._rules:
            if any(glob.fullmatch(folder) for glob in globs for folder in paths.lineage(root)):
                return self._ruled(rule, root)
            if matched := [folder for folder in below if any(glob.fullmatch(folder) for glob in globs)]:
                # A rule for a part of a repository makes that part a project.
                part = real_path(min(matched, key=len))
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
        return Project(name, path, self.client(client), excluded)

    def with_client(self, project: Project, client: str) -> Project:
        return self._project(project.name, project.path, client, project.excluded) if client else project

    def for_name(self, name: str) -> Project:
        """The project of a manual entry that joins no other."""
        exact = [rule for rule, _ in self._rules if rule.name == name]
        if rules := exact or [rule for rule, _ in self._rules if rule.name.casefold() == name.casefold()]:
            return self._named(rules)
        return self._project(self._spellings.setdefault(name.casefold(), name), "", "", False)
