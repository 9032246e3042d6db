"""Matches the user's `[[projects]]` rules against directories."""

from collections.abc import Iterator

from worklog import paths
from worklog.gather.remembered import spelling_in_ledger
from worklog.reading import globs
from worklog.settings.schema import ProjectRule, Settings


class Rules:
    """Each rule with its compiled globs. The ledger stores directories masked, so each is also tried masked alike."""

    def __init__(self, settings: Settings) -> None:
        as_stored = spelling_in_ledger(settings)
        self.compiled = [
            (rule, [globs.compiled(spelling) for glob in rule.match for spelling in {glob, as_stored(glob)}])
            for rule in settings.projects
        ]

    def matching(self, directory: str) -> Iterator[ProjectRule]:
        folders = paths.lineage(directory)
        return (
            rule for rule, patterns in self.compiled if any(p.fullmatch(f) for p in patterns for f in folders)
        )

    def first(self, directory: str) -> ProjectRule | None:
        return next(self.matching(directory), None)

    def set_apart(self, directory: str, repository: str) -> bool:
        """Whether a rule gives the directory a client, a name or an exclusion that the repository does not have."""
        rule = self.first(directory)
        # A catch-all that covers the repository too says nothing of this directory in particular.
        if rule is None or rule in self.matching(repository):
            return False
        theirs = self.first(repository)
        return any(_says(rule)) and (theirs is None or _says(rule) != _says(theirs))


def _says(rule: ProjectRule) -> tuple[str, str, bool]:
    return rule.client.casefold(), rule.name, rule.exclude
