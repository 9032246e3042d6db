"""The globs of `[[projects]]` rules: what they match, and which folders on this disk they lead to.

A glob means the same on every machine. It may have either kind of slash and either encoding of an accent, and letter
case counts only where the folder's own system says so.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate, takewhile

from worklog.core import paths
from worklog.core.disk_answers import remembered
from worklog.core.files import real_path
from worklog.core.names import composed, folded
from worklog.masking import MASK

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_ANY_WILDCARD = re.compile(r"[*?\[]")
_DRIVE_OR_SHARE = re.compile(r"/mnt/[a-z](?=/)|//[^/]+/[^/]+|")


def _readings(glob: str) -> set[str]:
    """Return the glob as a portable path. A backslash is read both as a slash and, as Linux allows, as part of a name."""
    plain = paths.portable(glob)
    return {plain, posixpath.normpath(plain.replace("\\", "/"))}


@remembered
def _spellings(glob: str) -> set[str]:
    """Return the glob's readings as they are, and with the links in their fixed parts resolved.

    Repositories are known by their real paths.
    """
    spellings = _readings(glob)
    for reading in _readings(glob):
        head = _fixed_part(reading)
        spellings.add(real_path(head) + reading[len(head) :])
    return set(map(composed, spellings))


def _fixed_part(glob: str) -> str:
    """Return the folders before the glob's first wildcard."""
    fixed = re.match(r"(?:[^*?\[]*(?:/|$))?", glob)
    return fixed[0].rstrip("/") if fixed else ""


def _index_key(path: str) -> str:
    """Return a key that is equal for paths that `re.IGNORECASE` takes for the same.

    It takes the Turkish ı and İ for i, which `casefold` alone does not.
    """
    return composed(path).upper().casefold().replace("\N{COMBINING DOT ABOVE}", "")


class Glob:
    """One glob. It matches the folders that fit it, and the one whose path is its very text."""

    def __init__(self, glob: str) -> None:
        self._spellings, self._literals = _spellings(glob), set(map(composed, _readings(glob)))
        self._has_wildcard = any(map(_ANY_WILDCARD.search, self._spellings))
        self._patterns: dict[bool, re.Pattern[str]] = {}  # by whether they ignore case

    def matches(self, folder: str, *, recorded_as: str = "") -> bool:
        """Tell whether the glob matches this very folder.

        For a folder that was respelled under another home, its path as it was recorded decides whether case counts.
        """
        ignores_case = paths.ignores_case(recorded_as or folder)
        if not (ignores_case or self._has_wildcard):
            return composed(folder) in self._spellings  # compiling would cost a hundred times as much
        if ignores_case not in self._patterns:
            expression = "|".join([*map(_translate, self._spellings), *map(re.escape, self._literals)])
            self._patterns[ignores_case] = _compile(expression, ignores_case=ignores_case)
        return bool(self._patterns[ignores_case].fullmatch(composed(folder)))


class Globs:
    """A set of globs, indexed by their fixed parts so that a folder is tried against few of them."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._order = {glob: number for number, glob in enumerate(globs)}
        self._glob = cache(Glob)
        self._by_fixed_part: dict[str, list[str]] = {}
        for glob in self._order:
            for spelling in _spellings(glob):
                self._by_fixed_part.setdefault(_index_key(_fixed_part(spelling)), []).append(glob)

    def matching(self, folder: str, *, recorded_as: str = "") -> list[str]:
        """Return the globs that match the folder, as `Glob.matches` judges it, in the order in which they were given."""
        above = accumulate(_index_key(folder).split("/"), "{}/{}".format)
        candidates = {glob for start in ("", *above) for glob in self._by_fixed_part.get(start, ())}
        matched = (glob for glob in candidates if self._glob(glob).matches(folder, recorded_as=recorded_as))
        return sorted(matched, key=self._order.__getitem__)


def has_link(glob: str) -> bool:
    """Tell whether the glob's fixed part leads through a symbolic link."""
    return len(_spellings(glob)) > len(_readings(glob))


def _compile(expression: str, *, ignores_case: bool) -> re.Pattern[str]:
    return re.compile(expression, re.DOTALL | (re.IGNORECASE if ignores_case else 0))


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
    for reading in sorted(_readings(glob)):
        start = reading.partition("**")[0].rpartition("/")[0] if "**" in reading else reading
        if start.startswith("/") and len(start) <= paths.LONGEST:
            yield from _folders_on_disk(start)


def _folders_on_disk(glob: str) -> list[str]:
    """Return the folders that an absolute glob without `**` matches."""
    top = _fixed_part(glob)
    if not _is_folder(top):
        # It may be there in another letter case, or with its accents encoded otherwise.
        drive = _DRIVE_OR_SHARE.match(top)
        top = drive[0] if drive else ""
    folders = [top]
    for piece in filter(None, glob[len(top) :].split("/")):
        folders = [inner for folder in folders for inner in _subfolders_matching(folder, piece)]
    return [folder or "/" for folder in folders if _is_folder(folder or "/")]


def _subfolders_matching(folder: str, piece: str) -> list[str]:
    """Return the folder's subfolders whose names fit one piece of a glob. It is listed only if it must be."""
    as_written = f"{folder}/{piece}"
    ignores_case, has_wildcard = paths.ignores_case(as_written), bool(_ANY_WILDCARD.search(piece))
    matched = [as_written] if _is_folder(as_written) else []
    if has_wildcard or (not matched and (ignores_case or not piece.isascii())):
        pattern = _compile(_translate(composed(piece)), ignores_case=ignores_case)
        with suppress(OSError, ValueError):
            names = os.listdir(paths.native(folder or "/"))
            fitting = (
                f"{folder}/{name}" for name in names if name != piece and pattern.fullmatch(composed(name))
            )
            matched += filter(_is_folder, fitting)
    return matched


def _is_folder(path: str) -> bool:
    return os.path.isdir(paths.native(path))


def folders_that_may_be_split(globs: Iterable[str], folders: Iterable[str]) -> set[str]:
    """Return those of the folders below which any of the globs can match something."""
    spellings = {folded(spelling) for glob in globs for spelling in _spellings(glob)}
    if any(spelling.startswith("*") for spelling in spellings):
        return set(folders)

    @cache
    def going_deeper(depth: int) -> list[list[str]]:
        """Return the pieces, up to any `**`, of each glob that can match below so many slashes."""
        deeper = (spelling for spelling in spellings if "**" in spelling or spelling.count("/") > depth)
        return [list(takewhile(lambda piece: "**" not in piece, spelling.split("/"))) for spelling in deeper]

    def may_be_split(folder: str) -> bool:
        names = folded(folder).split("/")
        return any(
            all(name == piece or fnmatch(name, piece) for name, piece in zip(names, pieces, strict=False))
            for pieces in going_deeper(folder.count("/"))
        )

    return set(filter(may_be_split, folders))
