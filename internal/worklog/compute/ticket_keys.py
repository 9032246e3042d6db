"""Finds tickets in branch names and in text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from worklog.core.patterns import compiled
from worklog.model import branch_names
from worklog.model.rules import TicketRules

_CATEGORIES = ("BUG", "BUGFIX", "CHORE", "FEAT", "FEATURE", "FIX", "HOTFIX", "WIP")
_STANDARDS = ("AES", "CVE", "GPT", "HTTP", "ISO", "PEP", "RFC", "SHA", "TLS", "UTF")
# Capitals before an underscore are a part of the key, as in BIZ_OPS-12, unless they only sort the branch.
_AFTER_CATEGORY = "|".join(f"(?<={word}_)" for word in _CATEGORIES)
_KEY_START = rf"(?<![A-Za-z0-9])(?-i:(?<![A-Z]_)(?<![A-Z]\d_)|{_AFTER_CATEGORY})"
# A version or a date is no ticket's number.
_KEY = _KEY_START + r"(?:{})-\d{{1,9}}(?![A-Za-z0-9]|\.\d|-\d\d-\d\d)"
_ANY_PREFIX = rf"(?!(?:{'|'.join(_CATEGORIES)})_|(?:[A-Z0-9]+_)*(?:{'|'.join(_STANDARDS)})-)[A-Z][A-Z0-9_]+"
_ISSUES = "#"  # the prefix that stands for issues' numbers
_YEAR, _HTTP_STATUS = r"202\d", "30[124]|40[013459]|41[03]|42[29]|50[0234]"
_UNITS = "second|minute|hour|day|week|month|year|factor|step|way|bit|column|digit|player|tier|percent|px"
_OF_A_STATUS = "page|error|response|status|handling|handler|redirect|on|when"
# A number that belongs to the words after it, as in `2-factor-auth` and `404-page`.
_AMOUNT = rf"(?:{_YEAR}|\d+[-_](?:{_UNITS})s?|(?:{_HTTP_STATUS})[-_](?:{_OF_A_STATUS})s?)(?![a-z0-9])"
# As GitHub and GitLab name a branch for an issue. A number with a leading zero is none.
_ISSUE_NUMBER = (
    rf"(?i)(?:(?<![a-z0-9]){branch_names.ISSUE_WORD}[-_/]?#?|#)([1-9]\d{{0,6}})(?![a-z0-9]|\.\d)"
    rf"|(?:^|(?<!release)/)(?!{_AMOUNT})([1-9]\d{{0,4}})[-_][a-z][a-z0-9]"
)
_LOWER_CASE_KEY = r"(?:^|/)([a-z][a-z0-9]{1,9})-([1-9]\d{0,5})(?![a-z0-9]|\.\d|-\d)"
# Linear ends a branch with the ticket's title, which has several words.
_LINEARS_BRANCH = rf"([^/]+)/([a-z]{{2,5}})-(?!{_AMOUNT})([1-9]\d{{1,5}})-[a-z][^/-]*-[^/]+"
# Words that stand before a number in branches that have no ticket.
_NO_PREFIXES = frozenset(
    """phase step part stage round try take task item page wave batch level day week year sprint top max min port
    issue issues gh pr mr pull rev ver build rc beta alpha draft patch copy demo poc lab exp run case error err code
    add fix bug feat test tests use bump drop retry catch allow limit avoid show log set get hide new old tmp temp wip
    node java jdk php ruby rails go rust react next nuxt vue vite expo ng es py perl ios macos api sdk ndk pg mysql
    redis llvm clang gcc cuda cpp net xcode swift x86 arm win int base oauth llama""".split()  # noqa: SIM905
) | set(map(str.lower, _STANDARDS))
_NUMBERS_OF_A_PREFIX = 3  # a word that comes with this many different numbers is a prefix


class TicketKeys:
    """Finds tickets by the `[tickets]` settings.

    `in_branch(branch)` and `in_text(text)` return the first ticket, or "", and remember their answers.
    """

    def __init__(self, rules: TicketRules) -> None:
        prefixes = "|".join(re.escape(prefix) for prefix in rules.prefixes if prefix != _ISSUES)
        self._configured = [re.compile(_KEY.format(prefixes), re.IGNORECASE | re.ASCII)] if prefixes else []
        self._configured += [re.compile(rules.pattern)] if rules.pattern else []
        self._branch_patterns = self._configured or [re.compile(_KEY.format(_ANY_PREFIX))]
        self._guesses = not (self._configured or rules.is_first_edition)
        self._finds_issues = self._guesses or _ISSUES in rules.prefixes
        self.in_branch, self.in_text = cache(self._in_branch), cache(self._in_text)

    def _in_branch(self, branch: str) -> str:
        """Find a ticket of a configured shape. If none is, find `ACME-12`, Linear's `acme-12` or an issue's number."""
        ticket = _first_ticket(self._branch_patterns, branch) or (
            _linears_key(branch) if self._guesses else ""
        )
        if not ticket and self._finds_issues and (issue := compiled(_ISSUE_NUMBER).search(branch)):
            return _ISSUES + (issue[1] or issue[2])
        return ticket

    def prefixes_to_set(self, branches: Iterable[str]) -> list[str]:
        """Return all prefixes of these branches' tickets, if some are found only once the settings name them.

        Those are in lower case, and show in several branches. To take them as they are would let the range decide a
        day's tickets.
        """
        if not self._guesses:
            return []
        prefixes: set[str] = set()
        missed: dict[str, set[str]] = defaultdict(set)  # the numbers of each word
        for branch in set(branches):
            if ticket := self.in_branch(branch):
                prefixes.add(ticket.rpartition("-")[0] or _ISSUES)
            elif (key := compiled(_LOWER_CASE_KEY).search(branch)) and key[1] not in _NO_PREFIXES:
                missed[key[1].upper()].add(key[2])
        likely = {
            word
            for word, numbers in missed.items()
            if word in prefixes or len(numbers) >= _NUMBERS_OF_A_PREFIX
        }
        return sorted({_ISSUES, *prefixes, *likely}) if likely else []

    def _in_text(self, text: str) -> str:
        """Find a ticket of a configured shape only, as prose is full of words such as `ARM-64`."""
        return _first_ticket(self._configured, text)

    def typed(self, cell: str) -> str:
        """Return the ticket that the user typed in a field meant for one. Text of any shape counts there."""
        configured = self._in_text(cell)
        is_key = re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*-\d+", cell)
        is_cut = cell.upper().endswith("_" + configured.upper())
        return cell.upper() if is_key and (is_cut or not configured) else configured or cell


def _linears_key(branch: str) -> str:
    """Return the key in a branch such as `sam/shop-12-retry-limit`, whose shape alone is enough; else ""."""
    match = compiled(_LINEARS_BRANCH).fullmatch(branch)
    if not match or branch_names.is_category(match[1]) or match[2] in _NO_PREFIXES:
        return ""
    return f"{match[2].upper()}-{match[3]}"


def _first_ticket(patterns: list[re.Pattern[str]], text: str) -> str:
    """Return the earliest match of any pattern, or its group `ticket`; "" if there is none.

    It is put in upper case if its pattern ignores case.
    """
    matches = [match for pattern in patterns if (match := pattern.search(text))]
    if not matches:
        return ""
    first = min(matches, key=lambda match: match.start())
    key = first.groupdict().get("ticket") or first[0]
    return key.upper() if first.re.flags & re.IGNORECASE else key
