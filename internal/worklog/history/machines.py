"""The machines that share the ledger, and what each says of itself."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from worklog.core import clock, paths, ranges
from worklog.core.notices import Notice, notice
from worklog.core.ranges import Range
from worklog.history import old_formats
from worklog.history.masked import respelled_profile
from worklog.history.profile import Profile
from worklog.history.sealing import Opener
from worklog.history.store import Ledger
from worklog.model import catalog
from worklog.settings.schema import Settings, client_names
from worklog.sources.git import checkouts

_STALE_AFTER = 7 * clock.DAY


class Machines:
    """Nothing is read until it is asked for, and there are none while the ledger is off."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self._settings)

    @cached_property
    def names(self) -> list[str]:
        return self.ledger.machines() if self._settings.ledger.enabled else []

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """With names still masked. A machine that has only run release 1.0 has none."""
        read = {name: self.ledger.profile(name) for name in self.names}
        return {name: profile for name, profile in read.items() if profile and profile.homes}

    @cached_property
    def opener(self) -> Opener:
        return Opener(_spelled_in(self._settings))

    @cached_property
    def unsealed_profiles(self) -> dict[str, Profile]:
        return {name: respelled_profile(profile, self.opener) for name, profile in self.profiles.items()}

    @cached_property
    def present_names(self) -> dict[str, str]:
        """For each folder, the name that its machine has now."""
        claims = [(name, profile.formerly) for name, profile in self.profiles.items()]
        if self.names:
            claims.append((self.ledger.machine, list(self.ledger.former_names().items())))
        present = {name: name for name in self.names}
        for successor, formerly in sorted(claims, key=lambda claim: self._last_save(claim[0])):
            for name, last_save in formerly:
                # A name that has saved since belongs to a machine of its own, such as this one's old disk.
                if name in present and name != self.ledger.machine and self._last_save(name) <= last_save:
                    present[name] = successor
        return present

    def _last_save(self, name: str) -> int:
        return self.profiles[name].saved if name in self.profiles else 0

    @cached_property
    def own_names(self) -> list[str]:
        return [name for name in self.names if self.present_names[name] == self.ledger.machine]

    def is_retired(self, name: str) -> bool:
        retired = set(map(str.casefold, self._settings.ledger.retired))
        return not retired.isdisjoint((name.casefold(), self.present_names[name].casefold()))

    @cached_property
    def other_homes(self) -> list[str]:
        """Those that are not this machine's today, the longest first."""
        homes = {home for profile in self.unsealed_profiles.values() for home in profile.homes} - {
            *homes_here(),
            "/",
        }
        return sorted(homes, key=lambda home: (-len(home), home))

    def at_home(self, path: str) -> str:
        """A portable path in another machine's home folder, as it would be in this one's."""
        for home in self.other_homes:
            if _is_within(path, home):
                is_ours = _is_within(path, checkouts.home()) and len(checkouts.home()) > len(home)
                return path if is_ours else checkouts.home().rstrip("/") + path[len(home) :]
        return path

    def stale(self, when: Range, now: int) -> Iterator[Notice]:
        """Of each other machine whose work in the range may not have arrived."""
        needed = min(ranges.bounds(when)[1], now) - _STALE_AFTER
        for name in self.names:
            if name == self.ledger.machine or self.present_names[name] != name or self.is_retired(name):
                continue
            profile = self.profiles.get(name)
            reach = profile.reach if profile else old_formats.last_save(self.ledger.files_of(name))
            if profile and profile.saved > now + clock.DAY:
                state = "last saved with a clock that was ahead"
            elif profile and not profile.saved:
                state = "has not finished its first save"
            elif reach and reach < needed:
                state = f"has saved nothing since {clock.local_date(reach, when.tz)}"
            else:
                continue
            message = (
                f"{name} {state}, so its work may be missing. "
                "Run `worklog ledger save` there, or list it in ledger.retired."
            )
            yield notice("ledger", "machine_stale", message)

    def learn_names(self, live: Iterable[str]) -> None:
        """Names in the live history can restore those that were masked."""
        if self.profiles and self.ledger.holds_seals:
            self.opener.learn(live)


def homes_here() -> list[str]:
    """As it is spelled, and with its links resolved."""
    return list(dict.fromkeys([checkouts.home(), paths.portable(str(paths.home()))]))


def _is_within(path: str, folder: str) -> bool:
    return (paths.identity(path) + "/").startswith(paths.identity(folder) + "/")


def _spelled_in(settings: Settings) -> Iterator[str]:
    yield from homes_here()
    yield from client_names(settings).values()
    yield str(settings.sources.manual.file)
    for rule in settings.projects:
        yield from (rule.name, rule.client, *rule.match)
    for agent in catalog.AGENTS:
        yield from settings.sources.agent(agent).exclude_originators
