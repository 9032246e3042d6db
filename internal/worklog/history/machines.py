"""The machines that share the ledger, and what each says of itself.

What a machine says of itself is its "profile". A "sealed" name is masked, but carries a fingerprint by which it can
be recognised again.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from worklog.core import clock, paths, ranges
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.history import old_formats
from worklog.history.masked import respelled_profile
from worklog.history.profile import Profile
from worklog.history.sealing import Unsealer
from worklog.history.store import Ledger
from worklog.model import catalog
from worklog.settings.schema import Settings, client_names
from worklog.sources.git import checkouts

_STALE_AFTER = 7 * clock.DAY


class Machines:
    """Tells which machines have saved in the ledger, what they are called now, and where their home folders are.

    It holds the `ledger` and each machine's profile. Nothing is read until it is asked for, and there are no machines
    while the setting `ledger.enabled` is false.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self._settings)

    @cached_property
    def names(self) -> list[str]:
        """The names of the ledger's folders, with this machine's first. A renamed machine has several."""
        return self.ledger.machines() if self._settings.ledger.enabled else []

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The machines' profiles by name, with paths still sealed. One that has only run release 1.0 has none."""
        profiles = {name: self.ledger.profile(name) for name in self.names}
        return {name: profile for name, profile in profiles.items() if profile and profile.homes}

    @cached_property
    def unsealer(self) -> Unsealer:
        """The function that restores sealed names, from the settings and from what `learn_names` is given."""
        return Unsealer(_names_in_settings(self._settings))

    @cached_property
    def unsealed_profiles(self) -> dict[str, Profile]:
        return {name: respelled_profile(profile, self.unsealer) for name, profile in self.profiles.items()}

    @cached_property
    def present_names(self) -> dict[str, str]:
        """The name that each folder's machine has now.

        Say `laptop` was renamed `air`, so that the profile of `air` claims `laptop` as a former name. Both then map
        to `air`. If two machines claim one name, the one that saved last gets it.
        """
        claims = [(name, profile.formerly) for name, profile in self.profiles.items()]
        if self.names:
            claims.append((self.ledger.machine, list(self.ledger.former_names().items())))
        present = {name: name for name in self.names}
        for successor, former_names in sorted(claims, key=lambda claim: self._last_save(claim[0])):
            for name, last_save in former_names:
                # A name that has saved since belongs to a machine of its own, such as this one's old disk.
                has_saved_since = self._last_save(name) > last_save
                if name in present and name != self.ledger.machine and not has_saved_since:
                    present[name] = successor
        return present

    def _last_save(self, name: str) -> int:
        return self.profiles[name].saved if name in self.profiles else 0

    @cached_property
    def own_names(self) -> list[str]:
        """The names of this machine's folders: its present one first, then any former ones."""
        return [name for name in self.names if self.present_names[name] == self.ledger.machine]

    def is_retired(self, name: str) -> bool:
        """Tell whether `ledger.retired` lists a machine, by this name or by the one that it has now."""
        retired = set(map(str.casefold, self._settings.ledger.retired))
        return not retired.isdisjoint((name.casefold(), self.present_names[name].casefold()))

    @cached_property
    def other_homes(self) -> list[str]:
        """The saved home folders that are not this machine's today, the longest first."""
        saved_homes = {home for profile in self.unsealed_profiles.values() for home in profile.homes}
        homes = saved_homes - {*homes_here(), "/"}
        return sorted(homes, key=lambda home: (-len(home), home))

    def at_home(self, path: str) -> str:
        """Respell a portable path in another machine's home folder as it would be in this one's.

        On a machine whose home is `/home/ann`, the Mac's `/Users/ann/shop` becomes `/home/ann/shop`.
        Any other path is returned as it is.
        """
        for home in self.other_homes:
            if _is_within(path, home):
                # This machine's home may lie inside the other's, and the innermost counts.
                is_ours = _is_within(path, checkouts.home()) and len(checkouts.home()) > len(home)
                return path if is_ours else checkouts.home().rstrip("/") + path[len(home) :]
        return path

    def staleness_notices(self, when: Range, now: int) -> Iterator[Notice]:
        """Yield a notice for each other machine whose work in the range may not have arrived."""
        needed_reach = min(ranges.bounds(when)[1], now) - _STALE_AFTER
        for name in self.names:
            if name == self.ledger.machine or self.present_names[name] != name or self.is_retired(name):
                continue
            profile = self.profiles.get(name)
            reach = profile.reach if profile else old_formats.last_save(self.ledger.files_of(name))
            if profile and profile.saved > now + clock.DAY:
                state = "last saved with a clock that was ahead"
            elif profile and not profile.saved:
                state = "has not finished its first save"
            elif reach and reach < needed_reach:
                state = f"has saved nothing since {clock.local_date(reach, when.tz)}"
            else:
                continue
            message = (
                f"{name} {state}, so its work may be missing. "
                "Run `worklog ledger save` there, or list it in ledger.retired."
            )
            yield notice("ledger", "machine_stale", message)

    def learn_names(self, live_names: Iterable[str]) -> None:
        """Give the unsealer paths and names from the live history, which may be what the seals hide."""
        if self.profiles and self.ledger.holds_seals:
            self.unsealer.learn(live_names)


def homes_here() -> list[str]:
    """Return this machine's home folder with its links resolved, and also as it is spelled if that differs."""
    return list(dict.fromkeys([checkouts.home(), paths.portable(str(paths.home()))]))


def _is_within(path: str, folder: str) -> bool:
    """Tell whether a path is this folder or lies under it."""
    return (paths.identity(path) + "/").startswith(paths.identity(folder) + "/")


def _names_in_settings(settings: Settings) -> Iterator[str]:
    """Yield the paths, globs and names in the settings that the ledger may hold sealed, and the home folder."""
    yield from homes_here()
    yield from client_names(settings).values()
    yield str(settings.sources.manual.file)
    for rule in settings.projects:
        yield from (rule.name, rule.client, *rule.match)
    for agent in catalog.AGENTS:
        yield from settings.sources.agent(agent).exclude_originators
