"""Spells clients' and projects' names as each importer takes them, in a function named after the format.

A name's spelling depends on nothing but the name.
"""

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


class SpelledNames(NamedTuple):
    client: str
    project: str


def _shortened(name: str, longest: int) -> str:
    """Cut a name that is too long. It then ends in a hash, which keeps apart names that differ only in what is cut."""
    if len(name) <= longest:
        return name
    ending = "…" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return name[: longest - len(ending)] + ending


def clockify(project: Project) -> SpelledNames:
    return SpelledNames(
        _shortened(project.client, _CLOCKIFY_LONGEST_CLIENT),
        _shortened(project.export_name, _CLOCKIFY_LONGEST_PROJECT),
    )


def harvest(project: Project) -> SpelledNames:
    return SpelledNames(project.client or NO_CLIENT, project.export_name)


def kimai_name(name: str) -> str:
    """Spell any name for Kimai, which refuses some marks, and names that are too short or too long."""
    # Kimai trims a name before it counts the characters.
    return _shortened(name.strip().translate(_KIMAI_REFUSES).ljust(2, "·"), _KIMAI_LONGEST)


def kimai(project: Project) -> SpelledNames:
    return SpelledNames(kimai_name(project.client or NO_CLIENT), kimai_name(project.export_name))


def _hledger_account(name: str) -> str:
    # A colon divides accounts, two spaces end one, and brackets make a posting virtual.
    return " ".join(name.translate(str.maketrans(":;", "-,", "()[]")).split()) or "unnamed"


def timeclock(project: Project) -> SpelledNames:
    return SpelledNames(
        _hledger_account(project.client or "no client"), _hledger_account(project.export_name)
    )


def timewarrior_text(text: str) -> str:
    """Replace what Timewarrior would take for an escape with a look-alike.

    It reads escapes, `U+0041` among them, in what it has stored, and then refuses the span.
    """
    return re.sub(r"(?<=U)\+(?=[0-9A-Fa-f]{4})", "＋", text.replace("\\", "＼"))


def _timewarrior_tag(name: str) -> str:
    # Timewarrior stores these bare, then takes "#" for the start of the annotation and "'" for a quotation.
    return "＃" if name == "#" else re.sub("^'", "’", timewarrior_text(name))


def timewarrior(project: Project) -> SpelledNames:
    return SpelledNames(_timewarrior_tag(project.client), _timewarrior_tag(project.export_name))


def spelled_alike(projects: Iterable[Project], spell: Callable[[Project], SpelledNames]) -> list[list[str]]:
    """Return each group of clients, or of one client's projects, to which `spell` gives one name."""
    groups: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for project in projects:
        names = spell(project)
        groups[names.client,].add(project.client)
        groups[names].add(project.export_name)
    return [sorted(group) for group in groups.values() if len(group) > 1]
