"""Joins what this machine saved in a ledger's former folder with what it has in the present one.

The former folder is copied and never emptied, as the new place may be a mistake, and other machines may still read
the old one.
"""

import os

from msgspec.structs import replace

from worklog.core.stretches import Stretches
from worklog.history.coverage import Coverage
from worklog.history.machine_folder import BILLS, PUSHES, MachineFolder, names_in
from worklog.history.merging import merge_sessions
from worklog.history.profile import Profile
from worklog.model.activity import Activity
from worklog.model.evidence import Evidence


def joined_days(later: Activity, earlier: Activity) -> Activity:
    """Join two files of one machine's day. Where both have a record, the later file's stands."""

    def identity(record: Evidence) -> object:
        return record.key, record.start, record.repository

    evidence = set(map(identity, later.evidence))
    starts = {entry.start for entry in later.entries}
    return Activity(
        sessions=merge_sessions(later.sessions + earlier.sessions),
        evidence=later.evidence + [record for record in earlier.evidence if identity(record) not in evidence],
        entries=later.entries + [entry for entry in earlier.entries if entry.start not in starts],
    )


def joined_coverage(one: Coverage, other: Coverage) -> Coverage:
    return {source: sorted({*one.get(source, ()), *other.get(source, ())}) for source in one | other}


def joined_profiles(one: Profile, other: Profile) -> Profile:
    """Join two profiles of one machine. The one that was saved last says how things stand."""
    earlier, later = sorted((other, one), key=lambda profile: profile.saved)
    manual = later.manual or earlier.manual
    if manual and earlier.manual:
        once_there = {*manual.removed, *earlier.manual.rows, *earlier.manual.removed}
        manual = replace(manual, removed=sorted(once_there.difference(manual.rows)))
    return replace(
        later,
        homes=list(dict.fromkeys(earlier.homes + later.homes)),
        whole=later.whole or earlier.whole,
        covers=list(Stretches(earlier.covers + later.covers)),
        formerly=sorted((dict(earlier.formerly) | dict(later.formerly)).items()),
        folders=list({folder.path: folder for folder in later.folders + earlier.folders}.values()),
        matches=earlier.matches + later.matches,
        manual=manual,
    )


def copy_days(former: MachineFolder, present: MachineFolder) -> bool:
    """Add a former folder's profile, days and coverage to the present one. Return whether all of it could be read."""
    notices_before = len(former.notices)
    profile, present_profile = former.profile(), present.profile()
    if profile and profile.homes and present_profile:
        present.write_profile(joined_profiles(profile, present_profile))
    for day in former.days():
        stored, present_stored = former.read_day(day), present.read_day(day)
        if stored and present_stored == Activity():
            present.copy_in(former.day_file(day))
        elif stored and present_stored:
            present.write_day(day, joined_days(stored, present_stored))
    former.warn_of_copies()
    coverage, present_coverage = former.coverage(), present.coverage()
    if coverage and present_coverage is not None:
        present.write_coverage(joined_coverage(coverage, present_coverage))
    return len(former.notices) == notices_before


def copy_bills_and_pushes(former: MachineFolder, present: MachineFolder) -> None:
    """Copy the bills and records of pushes that the present folder lacks, so that the machines that share it see them."""
    for subfolder in (BILLS, PUSHES):
        for name in names_in(former.path / subfolder, former.notices):
            source, is_there = (
                former.path / subfolder / name,
                os.path.lexists(present.path / subfolder / name),
            )
            if not name.startswith(".") and source.is_file() and not is_there:
                present.copy_in(source, subfolder)
