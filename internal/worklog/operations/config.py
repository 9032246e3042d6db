"""`config show` and `config init`: the settings in force, and what goes into a new settings file."""

from importlib.resources import files

from worklog.core.ids import underscored
from worklog.core.ranges import Range
from worklog.history.store import Ledger
from worklog.job import Job
from worklog.masking import redacted_url
from worklog.model import catalog
from worklog.operations.report import report
from worklog.publish import states
from worklog.publish.gate import Gate
from worklog.settings.schema import Settings, home_zone
from worklog.sources.loading import load_agent

_LAST_CHARACTER = "\U0010ffff"  # it sorts after any name


def effective(settings: Settings, *, to_reload: bool) -> dict[str, object]:
    """Return the settings in force, with this machine's defaults worked out and secrets masked.

    `to_reload` says that the result must mean the same when it is read back as a settings file.
    """
    values = settings.model_dump(mode="json", by_alias=True)
    values["timezone"] = str(home_zone(settings))
    for name in catalog.AGENTS:
        values["sources"][underscored(name)]["home"] = str(load_agent(name, settings).home())
    ledger = Ledger(settings)
    values["ledger"] |= {"dir": str(ledger.root), "machine": ledger.machine}
    values["digest"]["notify"] = [redacted_url(url) for url in settings.digest.notify]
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


def example() -> str:
    """Return the text of the example settings file."""
    return (files("worklog.settings") / "example.toml").read_text(encoding="utf-8")


def project_paths(when: Range, job: Job) -> list[str]:
    """Return the folders of the projects in the range's report.

    Inner folders come first, as the first rule that matches wins.
    """
    projects = {project_day.project for day in report(when, job).days for project_day in day.projects}
    folders = [project.path for project in projects if project.path]
    return sorted(folders, key=lambda folder: f"{folder}/{_LAST_CHARACTER}")
