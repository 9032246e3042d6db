"""Applies the user's `[[projects]]` rules to directories and names."""

import posixpath

from worklog import paths
from worklog.files import real_path
from worklog.gather.repositories import Repositories, inside_worktree
from worklog.model import NO_PROJECT, Project, Session
from worklog.settings.schema import ProjectRule, Settings, client_names
from worklog.timeline import Placed, Stay


class Projects:
    """Remembers each answer, and the first spelling that it met of each directory, name and client."""

    def __init__(self, settings: Settings, repositories: Repositories) -> None:
        self.repositories, self._rules = repositories, repositories.rules.compiled
        self._clients = client_names(settings)
        self.has_exclusions = any(rule.exclude for rule in settings.projects)
        self._spellings: dict[str, str] = {}
        self._known: dict[tuple[str, str], Project] = {}

    def client(self, name: str) -> str:
        """Its one spelling."""
        return self._clients.setdefault(name.casefold(), name)

    def of_sessions(self, sessions: list[Session]) -> list[Placed]:
        # Where letter case is free, one spelling is chosen for each directory before any is used.
        for root in sorted(set(map(self.repositories.of, sessions))):
            self._spellings.setdefault(paths.identity(root), root)
        return list(map(self._placed, sessions))

    def _placed(self, session: Session) -> Placed:
        root = self.repositories.of(session)
        start = Stay(self._in(session.cwd, root), session.cwd, paths.identity(root))
        if not (roots := self.repositories.of_moves(session)):
            return Placed(session, start)
        moves = []
        for at, directory in sorted(session.directories, key=lambda label: label[0]):
            if other := roots.get(directory):
                moves.append(Stay(self._in(directory, other), directory, paths.identity(other), since=at))
            else:
                moves.append(Stay(start.project, directory, start.repository, since=at))
        return Placed(session, start, moves)

    def of(self, directory: str, remote: str = "", saved: str = "") -> Project:
        return self._in(directory, self.repositories.root(directory, remote, saved))

    def inside(self, root: str, folder: str) -> Project:
        """Of a folder in a repository, which need not be on the disk."""
        return self._in(f"{root}/{folder}" if folder else root, root)

    def of_worktree(self, root: str, worktree: str) -> Project:
        return self._in(worktree, root)

    def _in(self, directory: str, root: str) -> Project:
        if not directory:
            return NO_PROJECT
        if (directory, root) not in self._known:
            self._known[directory, root] = self._apply_rules(directory, root)
        return self._known[directory, root]

    def _apply_rules(self, directory: str, root: str) -> Project:
        plain = paths.portable(directory)
        real = real_path(plain)
        below = [folder for spelling in (plain, real) for folder in paths.lineage(spelling)]
        if self._rules and (inner := inside_worktree(real, root)):
            below += [folder for folder in paths.lineage(root + inner) if len(folder) > len(root)]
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
