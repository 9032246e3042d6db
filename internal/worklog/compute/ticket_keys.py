"""Finds tickets in branch names and in text."""

import re
from functools import cache

from worklog.model.rules import TicketRules

# A version or a date is no ticket's number.
_KEY = r"(?<![A-Za-z0-9])(?:{})-\d{{1,9}}(?![A-Za-z0-9]|\.\d|-\d\d-\d\d)"
_ANY_PREFIX = r"(?!(?:AES|CVE|GPT|HTTP|ISO|PEP|RFC|SHA|TLS|UTF)-)[A-Z][A-Z0-9]+"


class TicketKeys:
    """Each method gives the first ticket, or ""."""

    def __init__(self, rules: TicketRules) -> None:
        prefixes = "|".join(map(re.escape, rules.prefixes))
        self._configured = [re.compile(_KEY.format(prefixes), re.IGNORECASE | re.ASCII)] if prefixes else []
        self._configured += [re.compile(rules.pattern)] if rules.pattern else []
        self._of_branches = self._configured or [re.compile(_KEY.format(_ANY_PREFIX))]
        self.in_branch, self.in_text = cache(self._in_branch), cache(self._in_text)

    def _in_branch(self, branch: str) -> str:
        return _first(self._of_branches, branch)

    def _in_text(self, text: str) -> str:
        """Only of a configured shape, as prose is full of words such as `ARM-64`."""
        return _first(self._configured, text)

    def typed(self, cell: str) -> str:
        """A cell that is meant as a ticket is one, whatever its shape."""
        is_key = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*-\d+", cell)
        return self._in_text(cell) or (cell.upper() if is_key else cell)


def _first(patterns: list[re.Pattern[str]], text: str) -> str:
    matches = [match for pattern in patterns if (match := pattern.search(text))]
    if not matches:
        return ""
    first = min(matches, key=lambda match: match.start())
    key = first.groupdict().get("ticket") or first[0]
    return key.upper() if first.re.flags & re.IGNORECASE else key
