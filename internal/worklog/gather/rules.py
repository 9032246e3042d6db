"""Matches the user's `[[projects]]` rules against directories."""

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

    def first(self, directory: str) -> ProjectRule | None:
        folders = paths.lineage(directory)
        matching = (
            rule for rule, patterns in self.compiled if any(p.fullmatch(f) for p in patterns for f in folders)
        )
        return next(matching, None)

    def set_apart(self, directory: str, repository: str) -> bool:
        """Whether a rule gives the directory a client, a name or an exclusion that the repository does not have."""

        def said_of(path: str) -> tuple[str, str, bool]:
            rule = self.first(path) or ProjectRule.model_construct()
            return rule.client.casefold(), rule.name, rule.exclude

        own = said_of(directory)
        return any(own) and own != said_of(repository)
