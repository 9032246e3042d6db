"""Clients' and projects' names as each importer takes them. A name's spelling depends on nothing but the name."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from worklog.results.report import NO_CLIENT, Project

# Look-alikes keep a name readable, and apart from those that have plainer marks.
_KIMAI_REFUSES = str.maketrans('<>"=', "‹›”＝")
_KIMAI_LONGEST = 150
# One less than its limits, for the space that guards a formula.
_CLOCKIFY_LONGEST_CLIENT, _CLOCKIFY_LONGEST_PROJECT = 99, 249


class Names(NamedTuple):
    client: str
    project: str


def _shortened(name: str, longest: int) -> str:
    """The hash keeps apart two names that differ only in what is cut."""
    if len(name) <= longest:
        return name
    ending = "…" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return name[: longest - len(ending)] + ending


def clockify(project: Project) -> Names:
    return Names(
        _shortened(project.client, _CLOCKIFY_LONGEST_CLIENT),
        _shortened(project.export_name, _CLOCKIFY_LONGEST_PROJECT),
    )


def harvest(project: Project) -> Names:
    return Names(project.client or NO_CLIENT, project.export_name)


def kimai_name(name: str) -> str:
    # Kimai trims a name before it counts the characters.
    return _shortened(name.strip().translate(_KIMAI_REFUSES).ljust(2, "·"), _KIMAI_LONGEST)


def kimai(project: Project) -> Names:
    return Names(kimai_name(project.client or NO_CLIENT), kimai_name(project.export_name))


def _account(name: str) -> str:
    # A colon divides accounts, two spaces end one, and brackets make a posting virtual.
    return " ".join(name.translate(str.maketrans(":;", "-,", "()[]")).split()) or "unnamed"


def timeclock(project: Project) -> Names:
    return Names(_account(project.client or "no client"), _account(project.export_name))


def timewarrior_text(text: str) -> str:
    """Timewarrior reads escapes, `U+0041` among them, in what it has stored, and then refuses the span."""
    return re.sub(r"(?<=U)\+(?=[0-9A-Fa-f]{4})", "＋", text.replace("\\", "＼"))


def _tag(name: str) -> str:
    # It stores these bare, and then takes them for a quotation and for the start of the annotation.
    return "＃" if name == "#" else re.sub("^'", "’", timewarrior_text(name))


def timewarrior(project: Project) -> Names:
    return Names(_tag(project.client), _tag(project.export_name))


def spelled_alike(projects: Iterable[Project], spell: Callable[[Project], Names]) -> list[list[str]]:
    """Each group of clients, or of one client's projects, that `spell` gives one name."""
    groups: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for project in projects:
        names = spell(project)
        groups[names.client,].add(project.client)
        groups[names].add(project.export_name)
    return [sorted(group) for group in groups.values() if len(group) > 1]
