"""The settings in force, and what `config init` writes."""

from importlib.resources import files

from worklog.core.ids import identifier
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


def effective(settings: Settings, *, to_reload: bool) -> dict[str, object]:
    """With the defaults that depend on this machine worked out, and secrets masked."""
    values = settings.model_dump(mode="json", by_alias=True)
    values["timezone"] = str(home_zone(settings))
    for name in catalog.AGENTS:
        values["sources"][identifier(name)]["home"] = str(load_agent(name, settings).home())
    ledger = Ledger(settings)
    values["ledger"] |= {"dir": str(ledger.root), "machine": ledger.machine}
    values["digest"]["notify"] = [redacted_url(url) for url in settings.digest.notify]
    clients = values["clients"].values()
    for block in (*clients, *(dated for client in clients for dated in client["rates"]), *values["projects"]):
        if block["rate"] is not None:
            rate = float(block["rate"])
            block["rate"] = int(rate) if rate.is_integer() else rate
    for rule, block in zip(settings.projects, values["projects"], strict=True):
        if to_reload and rule.says_nothing and not rule.is_blank:
            del block["client"]
    return states.settings_table(values, Gate(settings))


def example() -> str:
    return (files("worklog.settings") / "example.toml").read_text(encoding="utf-8")


def project_paths(when: Range, job: Job) -> list[str]:
    """Inner folders first, as the first rule that matches wins."""
    projects = {own.project for day in report(when, job).days for own in day.projects if own.project.path}
    return sorted((project.path for project in projects), key=lambda path: path + "/\U0010ffff")
