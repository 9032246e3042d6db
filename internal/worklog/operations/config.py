"""`config show` and `config init`: the settings in force, and what goes into a new settings file."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from worklog.core import paths
from worklog.core.ids import underscored
from worklog.core.ranges import Range
from worklog.gather.timeline import gather
from worklog.history.naming import given_name
from worklog.history.store import open_ledger
from worklog.masking import MASK, redacted_url
from worklog.model import catalog
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.publish.ticket_prefixes import prefixes_to_set
from worklog.publish.visible_days import VisibleDays
from worklog.settings.job import Job
from worklog.settings.schema import Settings, home_zone
from worklog.sources.git import checkouts
from worklog.sources.loading import load_agent

_LAST_CHARACTER = "\U0010ffff"  # sorts after any name, so that a folder follows those inside it


def effective(settings: Settings, *, to_reload: bool) -> dict[str, object]:
    """Return the settings in force, with this machine's defaults worked out and secrets masked.

    `to_reload` says that the result must mean the same when it is read back as a settings file, on any machine.
    """
    values = settings.model_dump(mode="json", by_alias=True, context={"shareable": to_reload})
    spell: Callable[[Path], str] = paths.shareable if to_reload else str
    values["timezone"] = str(home_zone(settings))
    for name in catalog.AGENTS:
        values["sources"][underscored(name)] |= _homes(name, settings, spell)
    ledger = open_ledger(settings)
    values["ledger"] |= {"dir": spell(ledger.root), "machine": given_name(settings.ledger)}
    values["digest"]["notify"] = [redacted_url(url) for url in settings.digest.notify]
    for tracker in values["trackers"].values():
        # A command may spell the token out.
        tracker |= {secret: MASK for secret in ("token", "token_command") if tracker[secret]}
        if to_reload:
            del tracker["token"]
    clients = values["clients"].values()
    dated_rates = [dated for client in clients for dated in client["rates"]]
    for table in (*clients, *dated_rates, *values["projects"]):
        if table["rate"] is not None:  # dumped as text, but the user wrote a number
            rate = float(table["rate"])
            table["rate"] = int(rate) if rate.is_integer() else rate
    for rule, table in zip(settings.projects, values["projects"], strict=True):
        # A rule with `client = ""` yields to later ones, so a rule without a client must not gain one.
        if to_reload and rule.says_nothing and not rule.is_blank:
            del table["client"]
    return states.settings_table(values, Gate(settings))


def _homes(name: str, settings: Settings, spell: Callable[[Path], str]) -> dict[str, object]:
    """Return an agent's `home` and `extra_homes`, such that they name all the homes that it reads now.

    Some agents have several usual homes, such as one for each system, and setting `home` turns the others off.
    """
    agent, key = load_agent(name, settings), underscored(name)
    table = agent.agent_settings.model_copy(update={"home": agent.home()})
    with_home = settings.model_copy(update={"sources": settings.sources.model_copy(update={key: table})})
    still_read = load_agent(name, with_home).places()
    homes = [agent.home()] if still_read[0] in agent.places() else []
    for place in agent.places():
        if place not in still_read:
            homes += [home for home in (place, *place.parents) if home / agent.history == place]
    main, *others = [*(homes or [agent.home()]), *agent.agent_settings.extra_homes]
    return {"home": spell(main), "extra_homes": list(map(spell, others))}


def example() -> str:
    """Return the text of the example settings file."""
    return (files("worklog.settings") / "example.toml").read_text(encoding="utf-8")


def recent_facts(when: Range, job: Job) -> tuple[list[str], list[str]]:
    """Return the folders of the range's projects, spelled as rules that any machine can use, and its ticket prefixes.

    Inner folders come first, as the first rule that matches wins. There are prefixes only if tickets need them.
    """
    timeline = gather(when, job)
    gate = Gate.for_timeline(timeline, job.settings)
    projects = {
        project_day.project for day in VisibleDays(timeline, gate).days for project_day in day.projects
    }
    folders = {as_glob(gate.line(project.path)) for project in projects if project.path}
    return sorted(folders, key=lambda folder: f"{folder}/{_LAST_CHARACTER}"), prefixes_to_set(timeline, gate)


def as_glob(folder: str) -> str:
    """Spell a project's folder with `~`, also where the home folder is a link and the folder's path resolves it."""
    portable, real_home = paths.portable(folder), checkouts.home()
    is_at_home = real_home != "/" and real_home in paths.lineage(portable)
    return paths.moved(portable, real_home, "~") if is_at_home else paths.shareable(folder)
