"""Matches the user's `[[projects]]` rules against directories."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from worklog.core import paths
from worklog.core.ids import fingerprint
from worklog.masking import MASK, SEAL
from worklog.model.project import SavedMatch
from worklog.projects.memory import FolderMemory
from worklog.settings.schema import ProjectRule, Settings
from worklog.settings.values import HomeGlob
from worklog.sources.reading import globs


class ProjectRules:
    """`~` in a glob is each machine's own home. Where a glob cannot be tried, the saving machine's word counts."""

    def __init__(self, settings: Settings, memory: FolderMemory) -> None:
        self.all, self._memory = sorted(settings.projects, key=lambda rule: rule.is_blank), memory
        self._numbers: dict[str, frozenset[int]] = {}

    def numbers(self, folder: str) -> frozenset[int]:
        """The places in the list of the rules that match this very folder."""
        if folder not in self._numbers:
            self._numbers[folder] = frozenset(self._rules_of(self._globs_matching(folder)))
        return self._numbers[folder]

    def matching(self, directory: str) -> Iterator[ProjectRule]:
        numbers = {number for folder in paths.lineage(directory) for number in self.numbers(folder)}
        return (self.all[number] for number in sorted(numbers))

    def first(self, directory: str) -> ProjectRule | None:
        return next(self.matching(directory), None)

    def set_apart(self, directory: str, repository: str) -> bool:
        """Whether a rule gives the directory a client, a name, terms or an exclusion that the repository does not have."""
        rule = self.first(directory)
        # A catch-all that covers the repository too says nothing of this directory in particular.
        if rule is None or rule in self.matching(repository):
            return False
        theirs = self.first(repository)
        return not rule.says_nothing and (theirs is None or _says(rule) != _says(theirs))

    def matches_to_save(
        self, directories: Iterable[str], sealed: Callable[[str], str]
    ) -> Iterator[SavedMatch]:
        """The matches that the stored names, or another machine's disk, would not give."""
        linked = set(filter(globs.has_link, self._rules_by_glob))
        for directory in directories:
            if not linked and sealed(directory) == directory:
                continue
            for folder, stored in zip(*map(paths.lineage, (directory, sealed(directory))), strict=False):
                for glob in self._globs_matching(folder):
                    if stored != folder or glob in linked:
                        yield SavedMatch(_fingerprint(glob), stored)

    def _rules_of(self, matched: Iterable[str]) -> Iterator[int]:
        return (number for glob in matched for number in self._rules_by_glob[glob])

    def _globs_matching(self, folder: str) -> list[str]:
        # A seal is no part of a name, so no letter of a glob may match it.
        plain = re.sub(SEAL, "\0", folder) if "[" in folder else folder
        matched = self._globs.matching(plain)
        if (at_home := self._memory.at_home(folder)) != folder:
            at_home = re.sub(SEAL, "\0", at_home)
            matched += self._from_home.matching(at_home)
        if MASK in folder:
            matched += [glob for glob, pattern in self._masked_alike.items() if pattern.fullmatch(plain)]
        return matched + self._remembered.get(folder, [])

    @cached_property
    def _rules_by_glob(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, rule in enumerate(self.all):
            for glob in rule.match:
                numbers.setdefault(glob, []).append(number)
        return numbers

    @cached_property
    def _globs(self) -> globs.Globs:
        return globs.Globs(self._rules_by_glob)

    @cached_property
    def _from_home(self) -> globs.Globs:
        return globs.Globs(glob for rule in self.all for glob in rule.match if isinstance(glob, HomeGlob))

    @cached_property
    def _masked_alike(self) -> dict[str, re.Pattern[str]]:
        """The globs that can find folders that were masked without a seal, each with the pattern that does so."""
        verdicts: dict[str, set[object]] = {
            glob: {_says(self.all[number]) for number in numbers}
            for glob, numbers in self._rules_by_glob.items()
        }
        return {glob: globs.compiled(masked) for glob, masked in self._memory.masked_globs(verdicts).items()}

    @cached_property
    def _remembered(self) -> dict[str, list[str]]:
        """The globs that matched each folder when it was saved."""
        matches = self._memory.matches
        by_fingerprint = {_fingerprint(glob): glob for glob in self._rules_by_glob} if matches else {}
        remembered: dict[str, list[str]] = {}
        for match in matches:
            if match.glob in by_fingerprint:
                remembered.setdefault(match.path, []).append(by_fingerprint[match.glob])
        return remembered


def _fingerprint(glob: str) -> str:
    return fingerprint((paths.short(glob) if isinstance(glob, HomeGlob) else glob).replace("\\", "/"))


def _says(rule: ProjectRule) -> tuple[object, ...]:
    return rule.client.casefold(), rule.name, rule.exclude, rule.rate, rule.billable
