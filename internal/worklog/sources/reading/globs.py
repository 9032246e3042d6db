"""The globs of `[[projects]]` rules: what they match, and which folders on this disk they lead to."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate

from worklog.core import paths
from worklog.core.files import real_path
from worklog.masking import MASK

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _spellings(glob: str) -> set[str]:
    """Repositories are known by their real paths, so links in the fixed part are resolved too."""
    glob = paths.portable(glob)
    head = _fixed_part(glob)
    return {glob, real_path(head) + glob[len(head) :]}


def _fixed_part(glob: str) -> str:
    """The folders before its first wildcard."""
    fixed = re.match(r"(?:[^*?\[]*(?:/|$))?", glob)
    return fixed[0].rstrip("/") if fixed else ""


def _folded(path: str) -> str:
    """Equal wherever `re.IGNORECASE` takes two letters for one, as it does the Turkish ı and İ for i."""
    return path.upper().casefold().replace("\N{COMBINING DOT ABOVE}", "")


class Globs:
    """Files each glob under its fixed part, so that a folder is tried against few of them."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._order = {glob: number for number, glob in enumerate(globs)}
        self._pattern = cache(compiled)
        self._under: dict[str, list[str]] = {}
        for glob in self._order:
            for spelling in _spellings(glob):
                self._under.setdefault(_folded(_fixed_part(spelling)), []).append(glob)

    def matching(self, folder: str) -> list[str]:
        """In the order in which they were given."""
        above = accumulate(_folded(folder).split("/"), "{}/{}".format)
        candidates = {glob for start in ("", *above) for glob in self._under.get(start, ())}
        matched = (glob for glob in candidates if self._pattern(glob).fullmatch(folder))
        return sorted(matched, key=self._order.__getitem__)


def has_link(glob: str) -> bool:
    return len(_spellings(glob)) > 1


def compiled(glob: str) -> re.Pattern[str]:
    plain = paths.portable(glob)
    options = [*map(_translate, _spellings(glob)), re.escape(plain)]
    return re.compile("|".join(options), re.DOTALL | (re.IGNORECASE if paths.ignores_case(plain) else 0))


def _translate(glob: str) -> str:
    pieces = ["(?:.*/)?"] if glob.startswith("*") else []
    for piece in re.findall(r"(?s)\*\*/?|\[!?[\w-]+\]|.", glob):
        if len(piece) > 2 and piece.startswith("[") and piece != MASK:
            members = piece.replace("[!", "[^")
            ordered = all(low <= high for low, high in re.findall(r"(?=(.)-(.))", piece[1:-1]))
            pieces.append(members if ordered and "--" not in piece else re.escape(piece))
        else:
            pieces.append(_WILDCARDS.get(piece) or re.escape(piece))
    return "".join(pieces)


def starting_points(glob: str) -> Iterator[str]:
    """The folders that it matches, or under which its `**` may; none if it starts with a wildcard."""
    from glob import iglob

    plain = paths.portable(glob)
    if "**" in plain:
        plain = plain.partition("**")[0].rpartition("/")[0]
    if plain.startswith("/"):
        for folder in {paths.native(plain), *iglob(paths.native(plain), include_hidden=True)}:
            if os.path.isdir(folder):
                yield paths.portable(folder)


def may_match_inside(glob: str, folder: str) -> bool:
    """Whether it can match something below the folder."""
    names = folder.split("/")
    for spelling in _spellings(glob):
        pieces = ["**"] if spelling.startswith("*") else spelling.split("/")
        leading = pieces[: next((n for n, piece in enumerate(pieces) if "**" in piece), len(pieces))]
        agrees = all(
            fnmatch(name.lower(), piece.lower()) or name == piece
            for name, piece in zip(names, leading, strict=False)
        )
        if agrees and (len(leading) < len(pieces) or len(pieces) > len(names)):
            return True
    return False
