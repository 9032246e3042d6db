"""Converts between a meeting rule's globs and the domains and words that people type for them."""

import re

# A glob knows no word's edge, so these are the usual places of a whole word in a title.
_AROUND_A_WORD = ("{}", "{} *", "* {}", "* {} *", "{}: *", "*[{}]*", "*({})*")


def as_typed(globs: list[str]) -> str:
    return ", ".join(_by_typed(globs))


def as_globs(typed: str, earlier: list[str]) -> list[str]:
    """Return the globs for a list such as `acme.example, Acme`. What was shown of the `earlier` ones keeps its meaning."""
    shown, parts = _by_typed(earlier), filter(None, map(str.strip, typed.split(",")))
    return list(dict.fromkeys(glob for part in parts for glob in shown.get(part) or _globs_for(part)))


def _by_typed(globs: list[str]) -> dict[str, list[str]]:
    """Group globs under the words that they are for. Any other stands under itself."""
    of_words = {glob: _globs_for(glob) for glob in globs if set(_globs_for(glob)) <= set(globs)}
    implied = {other for word, its_globs in of_words.items() for other in its_globs if other != word}
    return {glob: of_words.get(glob, [glob]) for glob in globs if glob not in implied}


def _globs_for(typed: str) -> list[str]:
    if "*" in typed or re.fullmatch(r"\S+@\S+", typed):
        return [typed]
    if re.fullmatch(r"@?[\w-]+(\.[\w-]+)+", typed):
        return [f"*@{typed.removeprefix('@')}"]
    return [shape.format(typed) for shape in _AROUND_A_WORD]
