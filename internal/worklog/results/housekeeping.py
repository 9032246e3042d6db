"""Recognises the commit subjects and titles that no client or team needs to read.

To drop real work is worse than to keep a chore, so a pattern must match a whole clause, and every clause must match.
"""

import re

from worklog.core.patterns import compiled

_FIX = r"(?:fix(?:e[sd]|ing)?|correct(?:ed)?|run|ran|appl(?:y|ied)|address(?:e[sd]|ing)?|resolved?|appease|satisfy) "
_SOME = (
    r"(?:(?:an?|the|some|more|few|another|small|minor|quick|misc|various|remaining|last|all|pr|code|ci) )*"
)
_WHERE = r"(?: (?:in|on|from|after)(?: \S+){1,3}| again| round \d| \([^()]*\))?"
_LINTER = r"(?:cargo |go )?(?:lint(?:er|ing|s)?|fmt|gofmt|rustfmt|prettier|eslint|ruff|black|clippy|mypy|pre-commit)"
_FAULTS = r"(?: (?:lint|errors?|warnings?|issues?|failures?|fix(?:es)?|format(?:ting)?|check|--fix))"
_REMARKS = r"(?:feedback|comments?|suggestions?|nits?)"
_REVIEWER = r"(?:review(?:er'?s?)?|pr|cr|copilot|coderabbit|bot)(?: #\d+)?"
_VERSION = r"v?\d+(?:\.\d+)+[\w.+-]*"
_PACKAGES = r"(?:deps|dependencies|packages)"

_UNFINISHED = (
    r"(?i)\W*wip\b.*|(?:\S+ )?wip|work in progress|save (?:progress|work)|te?mp|oops|\W*"
    r"|(?:fixup|squash|amend)!.*|initial plan"
    rf"|checkpoint(?::? [0-9a-f]{{6,}}| before .*)?|{_SOME}(?:fix(?:es|[ -]?ups?)?|tweaks?|updates?|changes)"
)
_CHORES = (
    rf"(?:{_FIX})?{_SOME}(?:typos?|spelling|nits?)(?: fix(?:es)?)?{_WHERE}|{_FIX}\S+ typos?",
    rf"(?:{_FIX})?{_SOME}(?:{_LINTER}|(?:re)?format(?:ting|ter)?|whitespace)(?:{_FAULTS}*| code)",
    rf"{_SOME}(?:clean[ -]?ups?|tidy|polish)(?: code)?",
    rf"(?:(?:fix(?:e[sd])?|run|ran) {_SOME}{_LINTER}|(?:{_FIX})?{_SOME}{_LINTER}{_FAULTS}+){_WHERE}",
    rf"(?:re)?format(?: code)? with {_LINTER}|make (?:the )?{_LINTER} happy|(?:remove unused|sort) imports",
    rf"(?:{_FIX}|respond to |incorporate )?{_SOME}(?:{_REVIEWER} )+(?:{_REMARKS}|findings|fix(?:es)?|changes){_WHERE}",
    rf"(?:address(?:e[sd]|ing)?|appl(?:y|ied)) {_SOME}(?:{_REMARKS}|review){_WHERE}",
    rf"address(?:e[sd]|ing)? (?:\S+ ){{1,3}}(?:{_REVIEWER} (?:feedback|comments?)|nits){_WHERE}",
    r"update (?!(?-i:[A-Z]\w+\.js))(?:\S+\.[a-z]{1,5}|(?-i:[a-z.][\w.-]*(?:/[\w.-]+)+)|readme|changelog)",
    rf"(?:changes|fixes) (?:from|after) {_SOME}review",
    rf"bump(?:ed)?(?:(?: the)?(?: \S+)? versions?|(?: \S+)?(?: from \S+)?(?: version)?(?: to)? {_VERSION})?{_WHERE}",
    rf"bump [\w@.]+[/-]\S+ from \d+ to \d+|(?:bump|update) (?:the )?(?:\S+ group .*|{_PACKAGES})",
    rf"(?:version|deps?|dependency) bumps?|(?:(?:(?:prepare )?release|version|update version to) )?{_VERSION}",
    r"(?:update|regenerate) (?:the )?(?:lock ?file|\S+\.lock|\S+-lock\.\w+)",
    r"merge (?:branch '|pull request #|remote-tracking branch ).*|merge (?:origin/)?(?:main|master|develop)(?: into \S+)?",
    r"(?:resolve|fix) merge conflicts?|(?:re-?)?trigger ci",
)
_CHORE = "(?i)" + "|".join(_CHORES)
_LONGEST = 200  # a longer text says something


def is_unfinished(text: str) -> bool:
    """Tell whether the text says nothing at all, as "wip" does. Its white space must be folded already."""
    return bool(compiled(_UNFINISHED).fullmatch(text.rstrip(" .!")))


def is_chore(text: str) -> bool:
    """Tell whether the text names only chores, such as typos, lint, review feedback or version bumps."""
    clauses = re.split(r"[,:;] | and | \+ ", text.rstrip(" .!"))
    return len(text) <= _LONGEST and all(map(compiled(_CHORE).fullmatch, clauses))
