"""Applies the user's `[[projects]]` rules to directories and names."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from worklog.core import paths
from worklog.core.files import real_path
from worklog.model.project import NO_PROJECT, Project
from worklog.model.session import Session
from worklog.model.timeline import PlacedSession, Stay
from worklog.projects.repositories import Repositories, inside_worktree
from worklog.settings.schema import ProjectRule, Settings, client_names


class Projects:
    """Remembers each answer, and the first spelling that it met of each directory, name and client."""

    def __init__(self, settings: Settings, repositories: Repositories) -> None:
        self.repositories, self._rules = repositories, repositories.rules
        self._clients = client_names(settings)
        self.has_exclusions = any(rule.exclude for rule in settings.projects)
        self._spellings: dict[str, str] = {}
        self._known: dict[tuple[str, str], Project] = {}
        self._called: dict[str, list[Project]] = {}
        self._rule_names = {rule.name for rule in settings.projects if rule.name}

    def client(self, name: str) -> str:
        """Its one spelling."""
        return self._clients.setdefault(name.casefold(), name)

    def of_sessions(self, sessions: list[Session]) -> list[PlacedSession]:
        # Where letter case is free, one spelling is chosen for each directory before any is used.
        for root in sorted(set(map(self.repositories.of, sessions))):
            self._spellings.setdefault(paths.identity(root), root)
        return list(map(self._placed, sessions))

    def _placed(self, session: Session) -> PlacedSession:
        root = self.repositories.of(session)
        start = Stay(self._in(session.cwd, root), session.cwd, paths.identity(root))
        if not (roots := self.repositories.of_moves(session)):
            return PlacedSession(session, start)
        moves = []
        for at, directory in sorted(session.directories, key=lambda label: label[0]):
            if other := roots.get(directory):
                moves.append(Stay(self._in(directory, other), directory, paths.identity(other), since=at))
            else:
                moves.append(Stay(start.project, directory, start.repository, since=at))
        return PlacedSession(session, start, moves)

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
            self._known[directory, root] = self._across_machines(directory, root)
        return self._known[directory, root]

    def _across_machines(self, directory: str, root: str) -> Project:
        """Clones are one project unless rules tell them apart. One without a rule follows the others'."""
        own = self._apply_rules(directory, root)
        if not root.startswith("/") or (roots := self.repositories.clones.joined(root)) == [root]:
            return own
        real = real_path(paths.portable(directory))
        inner = inside_worktree(real, root) or (real[len(root) :] if real.startswith(root + "/") else "")
        by_verdict: dict[tuple[object, ...], Project] = {}
        for clone in roots:
            project = own if clone == root else self._apply_rules(clone + inner, clone)
            by_verdict.setdefault(self._verdict(project, clone), project)
        verdict, ruled = self._verdict(own, root), list(filter(any, by_verdict))
        return by_verdict[ruled[0] if len(ruled) == 1 and not any(verdict) else verdict]

    def _verdict(self, project: Project, root: str) -> tuple[object, ...]:
        """What the rules have said of it."""
        is_whole = paths.identity(paths.portable(project.path)) == paths.identity(root)
        return (
            project.client,
            project.excluded,
            not project.billable,
            project.rate,
            "" if is_whole and not self.is_named(project) else project.name,
        )

    def _apply_rules(self, directory: str, root: str) -> Project:
        if not self._rules.all:
            return self._at(root)
        plain = paths.portable(directory)
        real = real_path(plain)
        below = [folder for spelling in (plain, real) for folder in paths.lineage(spelling)]
        if inner := inside_worktree(real, root):
            below += [folder for folder in paths.lineage(root + inner) if len(folder) > len(root)]
        numbers, above = self._rules.numbers, paths.lineage(root)
        first = min((number for folder in above + below for number in numbers(folder)), default=None)
        if first is None:
            return self._at(root)
        if any(first in numbers(folder) for folder in above):
            return self._ruled(self._rules.all[first], root)
        # A rule for a part of a repository makes that part a project.
        part = real_path(min((folder for folder in below if first in numbers(folder)), key=len))
        is_part = part.startswith(root + "/") and "worktrees/" not in part
        return self._ruled(self._rules.all[first], part if is_part else root)

    def _ruled(self, rule: ProjectRule, root: str) -> Project:
        if rule.name and not rule.exclude:
            return self._named([other for other in self._rules.all if other.name == rule.name])
        return _with_terms(self._at(root, rule.client, rule.exclude), [rule])

    def _at(self, root: str, client: str = "", excluded: bool = False) -> Project:
        root = self._spellings.setdefault(paths.identity(root), root)
        return self._project(posixpath.basename(root) or root, paths.native(root), client, excluded)

    def _named(self, rules: list[ProjectRule]) -> Project:
        """The project that rules of one name make. Its path is their first glob."""
        shown = [rule for rule in rules if not rule.exclude]
        path = next((pattern for rule in shown for pattern in rule.match), "")
        client = next((rule.client for rule in rules if rule.client), "")
        return _with_terms(self._project(rules[0].name, path, client, not shown), rules)

    def _project(self, name: str, path: str, client: str, excluded: bool) -> Project:
        return Project(name, path, self.client(client), excluded)

    def with_client(self, project: Project, client: str) -> Project:
        """The terms that were agreed with one client do not pass to another."""
        if project.client and self.client(client) not in ("", project.client):
            return self._project(project.name, project.path, client, project.excluded)
        return replace(project, client=self.client(client)) if client else project

    def is_named(self, project: Project) -> bool:
        """Whether rules with a `name` made it."""
        return project.name in self._rule_names and project == self.of_rule_named(project.name)

    def of_rule_named(self, name: str) -> Project | None:
        exact = [rule for rule in self._rules.all if rule.name == name]
        rules = exact or [rule for rule in self._rules.all if rule.name.casefold() == name.casefold()]
        return self._named(rules) if rules else None

    def by_itself(self, name: str, client: str) -> Project:
        """The project of a manual entry that joins no other."""
        return self._project(self._spellings.setdefault(name.casefold(), name), "", client, excluded=False)

    def called(self, name: str) -> list[Project]:
        """The known projects whose folder has this name, whatever the range."""
        folded = name.casefold()
        if folded not in self._called:
            found = set()
            for place in self.repositories.known.places_called(folded):
                project, root = self.of(*place), self.repositories.root(*place)
                if folded in (project.name.casefold(), posixpath.basename(root).casefold()):
                    found.add(project)
            # A rule may spell out a folder that is gone, or is on a machine that does not save.
            clients = {project.client for project in found}
            spelled = (self.of(folder, saved=folder) for folder in self._spelled_out(folded))
            self._called[folded] = sorted(found | {each for each in spelled if each.client not in clients})
        return self._called[folded]

    def known(self) -> list[Project]:
        """Those that rules name, and those of the known directories."""
        named = filter(None, map(self.of_rule_named, sorted(self._rule_names)))
        return [*named, *(self.of(*place) for place in self.repositories.known.places)]

    def _spelled_out(self, name: str) -> list[str]:
        folders = (paths.portable(glob) for rule in self._rules.all for glob in rule.match)
        return [
            folder
            for folder in folders
            if posixpath.basename(folder).casefold() == name and folder.startswith("/") and "*" not in folder
        ]


def _with_terms(project: Project, rules: Sequence[ProjectRule]) -> Project:
    rate = next((f"{rule.rate:f}" for rule in rules if rule.rate is not None), "")
    return replace(project, rate=rate, billable=all(rule.billable for rule in rules))
