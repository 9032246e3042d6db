"""Masks the names that decide a project or a client, so that they stay apart and can be recognised again.

A masked name carries the fingerprint of what it was: `falcon-api` becomes `[masked:bcdfghjkmnpq]-api`.
"""

import re
from collections.abc import Iterable

from worklog.core import paths
from worklog.core.ids import fingerprint
from worklog.masking import MASK, SEAL, Masker
from worklog.sources.git.checkouts import folders_in

SEAL_START = MASK[:-1] + ":"
_SEPARATOR = re.compile(r"([/\\])")


class Sealer:
    def __init__(self, mask: Masker) -> None:
        self._mask = mask

    def __call__(self, path: str) -> str:
        """Each of its folders by itself, though a pattern may span several."""
        masked = self._mask.line(path)
        if masked == path:
            return path
        names, shown = _SEPARATOR.split(path), _SEPARATOR.split(masked)
        if len(shown) != len(names):
            shown = _aligned(names, shown)
        return "".join(map(_sealed, names, shown))


def _aligned(names: list[str], shown: list[str]) -> list[str]:
    """Every name from the first masked one to the last is masked whole."""
    head = next((n for n, (name, seen) in enumerate(zip(names, shown, strict=False)) if name != seen), 0)
    backwards = zip(reversed(names), reversed(shown), strict=False)
    tail = next((n for n, (name, seen) in enumerate(backwards) if name != seen), 0)
    hidden = range(head, len(names) - tail)
    return [MASK if n in hidden and name.strip("/\\") else name for n, name in enumerate(names)]


def _sealed(name: str, shown: str) -> str:
    if shown == name:
        return name
    earlier = re.search(SEAL, name)
    return shown.replace(MASK, f"{SEAL_START}{earlier[1] if earlier else fingerprint(name)}]", 1)


class Opener:
    """Restores a masked name that the settings, the live history or the disk still spell out."""

    def __init__(self, spelled_in_settings: Iterable[str]) -> None:
        self._known: dict[str, str] = {}
        self._unread = list(spelled_in_settings)
        # A glob such as `falcon*` spells out only the masked part of a name.
        parts = {part for text in self._unread for part in re.split(r"[/\\*?]", text)}
        self._words = sorted(parts | {part.strip("-_. ") for part in parts})

    def learn(self, texts: Iterable[str]) -> None:
        self._unread += texts

    def __call__(self, path: str) -> str:
        if SEAL_START not in path:
            return path
        names = {name for text in set(self._unread) for name in _SEPARATOR.split(text)}
        self._known |= {fingerprint(name): name for name in names}
        self._unread = []
        opened = ""
        for name in _SEPARATOR.split(path):
            opened += self._name(name, seal[1], opened) if (seal := re.search(SEAL, name)) else name
        return opened

    def _name(self, sealed: str, wanted: str, parent: str) -> str:
        if wanted not in self._known:
            shown = re.sub(SEAL, MASK, sealed)
            guesses = [shown.replace(MASK, word) for word in self._words]
            if paths.is_path(parent):
                guesses += folders_in(paths.portable(parent))
            # One that stays masked gets one spelling, though the patterns may have changed between saves.
            self._known[wanted] = next((guess for guess in guesses if fingerprint(guess) == wanted), sealed)
        return self._known[wanted]
