"""Tells a sentence about a secret (`Add --token flag`) from a command with a weak one (`--token hunter`)."""

import re

from worklog.masking.secret import compiled
from worklog.masking.shapes import bare

_REACH = 160


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JOINING = _words(
    """a an the and or but not to of in on at by as for from with without via into is are was were be has have
    can cannot should must does if when while before after instead only also now than that this its it"""
)
_ABOUT_OPTIONS = _words(
    """flag flags option options argument arguments arg args parameter parameters param params switch value values
    support handling parsing validation prompt input usage help docs header headers field variable env auth
    authentication check error warning bug file"""
)
_CHANGES = _words(
    """accept add adjust allow avoid bump change check clarify clean correct deprecate describe detect disable
    document don't drop enable ensure explain expose fix forgot handle hide honor honour ignore implement improve
    introduce investigate keep let make mask mention merge move parse prefer prevent read redact refactor reject
    remove rename replace require reset respect restore revert review rework show simplify skip stop support test
    update validate warn"""
)


def words_before(found: re.Match[str]) -> list[str]:
    """Back to the start of the line, or of a command that is quoted or chained in it."""
    start = found.start()
    line = found.string[max(0, start - _REACH) : start].rpartition("\n")[2]
    is_in_code = line.count("`") % 2 == 1 and not line.endswith("`")
    clause = line.rpartition("`")[2] if is_in_code else line.replace("`", "")
    words: list[str] = compiled(r"[;|&]|\$[ (]|\b(?:[Rr]un|ran|[Tt]ry) (?=\w)").split(clause)[-1].split()
    return words


def word_after(found: re.Match[str]) -> str:
    """The next word, if one follows as it would in a sentence."""
    following = compiled(r" ([^\W\d_]{1,30}+)(?![:=\w])").match(found.string, found.end("secret"))
    return following[1].lower() if following else ""


def describes_change(found: re.Match[str]) -> bool:
    """Whether the line starts as a commit's subject or a title does, perhaps after `fix(cli):` or a ticket key."""
    words = words_before(found)
    if words and compiled(r"(?:feat|fix|docs|chore|refactor|test|perf)(?:\(.*\))?!?:").fullmatch(words[0]):
        return True
    has_label = bool(words) and bool(compiled(r".*[:\]]|[A-Z]+-\d+|[*-]").fullmatch(words[0]))
    verb = words[has_label].lower() if len(words) > has_label else ""
    return not _CHANGES.isdisjoint(
        (verb, *(verb.removesuffix(ending) for ending in ("s", "es", "d", "ed", "ing")))
    )


def is_common_word(value: str) -> bool:
    word = bare(value).lower()
    return word in _JOINING or word in _ABOUT_OPTIONS


def is_about_option(found: re.Match[str]) -> bool:
    """Whether the match, which starts at an option, is a part of a sentence."""
    if is_common_word(found["secret"]) or describes_change(found):
        return True
    words = words_before(found)
    if not words:
        return bool(word_after(found))
    is_capitalised = words[0][0].isupper() and words[0].isalpha()
    # In a command, a program or its argument comes before an option.
    if words[-1].endswith(":") or (is_capitalised and (len(words) == 1 or words[-1] in _JOINING)):
        return True
    is_sentence = is_capitalised or any(word in _JOINING for word in words if len(word) > 2)
    is_inflected = bare(found["secret"]).endswith(("ing", "ed", "ly", "ion", "s"))
    return is_sentence and (is_inflected or "pass" not in found[0].lower())
