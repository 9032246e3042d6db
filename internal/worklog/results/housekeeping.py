"""Knows the subjects and titles that no client or team needs to read."""

import re

_FIX = r"(?:fix(?:e[sd]|ing)?|correct(?:ed)?|run|ran|appl(?:y|ied)|address(?:e[sd]|ing)?|resolved?|appease|satisfy) "
_SOME = r"(?:(?:an?|the|some|more|few|another|small|minor|remaining|last|all|pr|code|ci) )*"
_WHERE = r"(?: (?:in|on|from|for|after) .*| again| ?[:(].*)?"
_LINTER = r"(?:cargo |go )?(?:lint(?:er|ing|s)?|fmt|gofmt|rustfmt|prettier|eslint|ruff|clippy)"
_FAULTS = r"(?:errors?|warnings?|issues?|failures?|fix(?:es)?|format|check|--fix)"
_REMARKS = r"(?:feedback|comments?|suggestions?|nits?|findings?)"
_VERSION = r"v?\d+(?:\.\d+)+\S*"

# Each must match the whole text, as "Add a lint rule" and "Format dates" are work.
_KINDS = (
    r"\W*wip\b.*|work in progress|te?mp|oops|checkpoint(?::? [0-9a-f]{6,})?|\W*",
    rf"(?:{_FIX})?{_SOME}(?:typos?|spelling)(?: fix(?:es)?)?{_WHERE}",
    rf"(?:{_FIX})?{_SOME}(?:{_LINTER}|(?:re)?format(?:ting|ter)?|whitespace|black)(?: {_FAULTS}| code)?",
    rf"(?:fix(?:e[sd])? {_SOME}{_LINTER}|(?:{_FIX})?{_SOME}{_LINTER} {_FAULTS}){_WHERE}",
    rf"(?:fixup|squash|amend)!.*|{_SOME}(?:fix(?:es|[ -]?ups?)?|clean[ -]?ups?|nits?|tweaks?|updates?|changes)",
    rf"(?:{_FIX}|respond to |incorporate ){_SOME}(?:\w+ )?(?:review(?:er'?s?)?|pr|cr) {_REMARKS}{_WHERE}",
    rf"(?:address(?:e[sd]|ing)?|appl(?:y|ied)) {_SOME}(?:{_REMARKS}|review){_WHERE}",
    rf"{_SOME}(?:review|pr|cr) (?:{_REMARKS}|fix(?:es)?|changes)(?: ?[:(].*)?",
    rf"bump(?:ed)?(?: (?:the )?(?:\S+ )?(?:versions?|deps|dependencies)\b.*| .*{_VERSION}.*| .* from \d+ to \d+)?",
    rf"(?:version|deps?|dependency) bumps?\b.*|(?:(?:release|version|update version to) )?{_VERSION}",
    r"(?:update|regenerate) (?:the )?(?:lock ?file|\S+[.-]lock\S*)",
    r"merge (?:branch|pull request|remote-tracking branch|(?:origin/)?(?:main|master))\b.*",
)
_HOUSEKEEPING = re.compile("|".join(_KINDS), re.IGNORECASE)
_LONGEST = 200  # a longer text says something


def is_housekeeping(text: str) -> bool:
    """Its white space is folded. "Fix lint and add retries" is not, as one of its halves is not."""
    if len(text) > _LONGEST:
        return False
    text = text.rstrip(" .!")
    return bool(_HOUSEKEEPING.fullmatch(text)) or all(
        map(_HOUSEKEEPING.fullmatch, re.split(r", | and | \+ ", text))
    )
