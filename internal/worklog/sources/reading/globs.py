"""The globs of `[[projects]]` rules: what they match, and which folders on this disk they lead to."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate, takewhile

from worklog.core import paths
from worklog.core.files import real_path
from worklog.masking import MASK

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _spellings(glob: str) -> set[str]:
    """Return the glob as it is written, and with the links in its fixed part resolved.

    Repositories are known by their real paths.
    """
    glob = paths.portable(glob)
    head = _fixed_part(glob)
    return {glob, real_path(head) + glob[len(head) :]}


def _fixed_part(glob: str) -> str:
    """Return the folders before the glob's first wildcard."""
    fixed = re.match(r"(?:[^*?\[]*(?:/|$))?", glob)
    return fixed[0].rstrip("/") if fixed else ""


def _folded(path: str) -> str:
    """Return a key that is equal for paths that `re.IGNORECASE` takes for the same.

    It takes the Turkish ı and İ for i, which `casefold` alone does not.
    """
    return path.upper().casefold().replace("\N{COMBINING DOT ABOVE}", "")


class Globs:
    """A set of globs, indexed by their fixed parts so that a folder is tried against few of them."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._order = {glob: number for number, glob in enumerate(globs)}
        self._pattern = cache(compiled)
        self._by_fixed_part: dict[str, list[str]] = {}
        for glob in self._order:
            for spelling in _spellings(glob):
                self._by_fixed_part.setdefault(_folded(_fixed_part(spelling)), []).append(glob)

    def matching(self, folder: str) -> list[str]:
        """Return the globs that match the folder, in the order in which they were given."""
        above = accumulate(_folded(folder).split("/"), "{}/{}".format)
        candidates = {glob for start in ("", *above) for glob in self._by_fixed_part.get(start, ())}
        matched = (glob for glob in candidates if self._pattern(glob).fullmatch(folder))
        return sorted(matched, key=self._order.__getitem__)


def has_link(glob: str) -> bool:
    """Tell whether the glob's fixed part leads through a symbolic link."""
    return len(_spellings(glob)) > 1


def compiled(glob: str) -> re.Pattern[str]:
    """Return a pattern for the folders that the glob matches, or whose path is the glob's very text."""
    plain = paths.portable(glob)
    options = [*map(_translate, _spellings(glob)), re.escape(plain)]
    return re.compile("|".join(options), re.DOTALL | (re.IGNORECASE if paths.ignores_case(plain) else 0))


def _translate(glob: str) -> str:
    """Turn a glob into a regular expression.

    A leading `*` matches at any depth, and `**` crosses folders even inside a name. Brackets are literal if they
    spell the mask, or are not a valid set of letters, digits and ranges.
    """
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
    """Yield the folders that the glob matches, or under which its `**` may; none if it starts with a wildcard."""
    from glob import iglob

    plain = paths.portable(glob)
    if "**" in plain:
        plain = plain.partition("**")[0].rpartition("/")[0]
    if plain.startswith("/"):
        for folder in {paths.native(plain), *iglob(paths.native(plain), include_hidden=True)}:
            if os.path.isdir(folder):
                yield paths.portable(folder)


def may_match_inside(glob: str, folder: str) -> bool:
    """Tell whether the glob can match something below the folder."""
    names = folder.split("/")
    for spelling in _spellings(glob):
        pieces = ["**"] if spelling.startswith("*") else spelling.split("/")
        leading = list(takewhile(lambda piece: "**" not in piece, pieces))
        agrees = all(
            fnmatch(name.lower(), piece.lower()) or name == piece
            for name, piece in zip(names, leading, strict=False)
        )
        goes_deeper = len(leading) < len(pieces) or len(pieces) > len(names)
        if agrees and goes_deeper:
            return True
    return False
