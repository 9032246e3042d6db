"""Makes a title or a commit's subject fit for a client to read. docs/descriptions.md gives the rules."""

import re
from typing import NamedTuple

from worklog.core.patterns import compiled
from worklog.model import branch_names

_TYPES = "feat|feature|fix|bugfix|hotfix|docs?|style|refactor|perf|tests?|build|ci|chore|deps|release"
_TICKET = r"(?:[A-Z][A-Z0-9_]*-\d+|#\d+)"
_TAG = rf"(?:\[[^\]]*\]|{_TICKET}):?"  # a ticket, or a mark such as [skip ci]
_CONVENTIONAL = rf"(?i)^({_TAG} )?(?:[^\w\s]+ ?)?({_TYPES})(?:\([^()]*\))?!?: *"
_FOLDER = rf"(?i)^()({_TYPES})/(?=\w+ )"  # a pull request that is titled by its branch
_TAGS_AT_THE_EDGES = rf"(?i)^(?!\[wip)(?:{_TAG} |[^\w\s]+ )|(?: \(?{_TAG}\)?)$"
# Git joins all of a message's first paragraph into its subject.
_SIGNED = "signed-off|co-authored|reviewed|acked|tested|reported|suggested|helped|assisted|generated"
_TRAILER = (
    rf"(?i) (?:(?:{_SIGNED})-by|entire-[a-z-]+|change-id|made-with|amp-thread-id|[a-z]+-session(?=: https?:)): .*"
    "| 🤖 Generated with .*"
)
_EMPHASIS = r"(?<!\S)\*\*(?=\S)([^*]+)(?<=\S)\*\*(?!\w)"
_HEADING_OR_QUOTES = r'^#{1,6} |^["“]([^"“”]+)["”]$'
_DATE = r"[\[(]?20\d\d-?[01]\d-?[0-3]\d[\])]?[ :_–-]+"
# What only sorts a subject, as in `cli: ` or `[API] `. A ticket stays, and so does a word that says what was done.
_DEED = (
    r"(?:revert(?:ed)?|rollback|undo|remove|delete|drop|deprecate|disable|enable|add|wip|todo|draft|not?|plan|review"
    r"|research|investigate|spike|interview|meeting|call)[:\](]"
)
_AREA = rf"(?!{_TICKET}:|{_DEED}|(?-i:[A-Z][a-z]+:))[\w./-]{{1,30}}(?:\([^()]*\))?: (?=\S+ \S)"
_BRACKETS = rf"\[(?!{_TICKET}\]|{_DEED}|wip\b|masked)[^\]]{{1,30}}\]:? "
_PREFIX = rf"(?i)^(?:{_DATE}|{_AREA}|{_BRACKETS}){{1,3}}(?=\S)"
_SKIP_CI = r"(?i) \[(?:skip[ -]ci|ci[ -]skip|no ci)\]$"
_SLUG = r"[a-z0-9]+(?:-[a-z0-9]+){2,}|(?:add|fix|update|remove|refactor|implement)-[a-z]+"
_FULL_STOP = r"(?<=[^.\s])(?<!\betc)(?<!\.\w)\.$"


class Tidied(NamedTuple):
    text: str
    bare: str  # without a ticket or an emoji at its edges, by which to tell housekeeping
    is_feature: bool  # its prefix said so, and "feat(editor): formatting" is no chore


def tidied(written: str) -> Tidied:
    """Drop a text's prefixes, trailers, markup and full stop, spell out a name with hyphens, and capitalise it."""
    text = compiled(_EMPHASIS).sub(r"\1", compiled(_TRAILER).sub("", written))
    text = compiled(_HEADING_OR_QUOTES).sub(r"\1", text)
    is_merge = (without_number := branch_names.without_pull_number(text)) != text
    text, is_feature = compiled(_SKIP_CI).sub("", without_number), False
    if prefix := compiled(_CONVENTIONAL).match(text) or (is_merge and compiled(_FOLDER).match(text)):
        ticket = prefix[1] if re.search(_TICKET, prefix[1] or "", re.IGNORECASE) else ""
        text, is_feature = ticket + capitalised(text[prefix.end() :]), prefix[2].lower().startswith("feat")
    else:
        text = compiled(_PREFIX).sub("", text)
    if compiled(_SLUG).fullmatch(text):
        text = re.sub(r"^([a-z]+) (\d+)\b", r"\1-\2", text.replace("-", " "))  # but for shop-12
    text = capitalised(compiled(_FULL_STOP).sub("", text))
    return Tidied(text, compiled(_TAGS_AT_THE_EDGES).sub("", text), is_feature)


def capitalised(text: str) -> str:
    """Capitalise the text, unless it starts with a name from the code."""
    word = text.partition(" ")[0].rstrip(",:")
    is_word = word.islower() and word.replace("-", "").replace("'", "").isalpha()
    return text[0].upper() + text[1:] if is_word else text
