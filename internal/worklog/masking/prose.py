"""Tells a sentence about a secret (`Add --token flag`) from a command with a weak one (`--token hunter`)."""

import re

from worklog.core.patterns import compiled
from worklog.masking.shapes import bare

_REACH = 160  # how many characters before a match are looked at


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JOINING_WORDS = _words(
    """a an the and or but not to of in on at by as for from with without via into is are was were be has have
    can cannot should must does if when while before after instead only also now than that this its it"""
)
_WORDS_ABOUT_OPTIONS = _words(
    """flag flags option options argument arguments arg args parameter parameters param params switch value values
    support handling parsing validation prompt input usage help docs header headers field variable env auth
    authentication check error warning bug file"""
)
_VERBS_OF_CHANGE = _words(
    """accept add adjust allow avoid bump change check clarify clean correct deprecate describe detect disable
    document don't drop enable ensure explain expose fix forgot handle hide honor honour ignore implement improve
    introduce investigate keep let make mask mention merge move parse prefer prevent read redact refactor reject
    remove rename replace require reset respect restore revert review rework show simplify skip stop support test
    update validate warn"""
)


def words_before(match: re.Match[str]) -> list[str]:
    """Return the words before a match, back to the start of its line or of a command quoted or chained in it."""
    start = match.start()
    line = match.string[max(0, start - _REACH) : start].rpartition("\n")[2]
    is_in_code = line.count("`") % 2 == 1 and not line.endswith("`")
    clause = line.rpartition("`")[2] if is_in_code else line.replace("`", "")
    words: list[str] = compiled(r"[;|&]|\$[ (]|\b(?:[Rr]un|ran|[Tt]ry) (?=\w)").split(clause)[-1].split()
    return words


def word_after(match: re.Match[str]) -> str:
    """Return the word after the matched value, in lower case, if one follows as it would in a sentence."""
    following = compiled(r" ([^\W\d_]{1,30}+)(?![:=\w])").match(match.string, match.end("secret"))
    return following[1].lower() if following else ""


def describes_change(match: re.Match[str]) -> bool:
    """Return whether the match's line starts as a commit's subject or a title does.

    That is with a prefix such as `fix(cli):`, or with a verb such as "Add", perhaps after a label or a ticket
    key.
    """
    words = words_before(match)
    if words and compiled(r"(?:feat|fix|docs|chore|refactor|test|perf)(?:\(.*\))?!?:").fullmatch(words[0]):
        return True
    has_label = bool(words) and bool(compiled(r".*[:\]]|[A-Z]+-\d+|[*-]").fullmatch(words[0]))
    sentence = words[1:] if has_label else words
    verb = sentence[0].lower() if sentence else ""
    stems = (verb.removesuffix(ending) for ending in ("", "s", "es", "d", "ed", "ing"))
    return not _VERBS_OF_CHANGE.isdisjoint(stems)


def is_common_word(value: str) -> bool:
    """Return whether the value is a word that often follows an option in a sentence, such as "to" or "flag"."""
    word = bare(value).lower()
    return word in _JOINING_WORDS or word in _WORDS_ABOUT_OPTIONS


def is_about_option(match: re.Match[str]) -> bool:
    """Return whether the match, which starts at an option, is part of a sentence and not of a command."""
    if is_common_word(match["secret"]) or describes_change(match):
        return True
    words = words_before(match)
    if not words:
        return bool(word_after(match))
    is_capitalised = words[0][0].isupper() and words[0].isalpha()
    # In a command, a program or its argument comes before an option.
    if words[-1].endswith(":") or (is_capitalised and (len(words) == 1 or words[-1] in _JOINING_WORDS)):
        return True
    is_sentence = is_capitalised or any(word in _JOINING_WORDS for word in words if len(word) > 2)
    is_inflected = bare(match["secret"]).endswith(("ing", "ed", "ly", "ion", "s"))
    return is_sentence and (is_inflected or "pass" not in match[0].lower())
