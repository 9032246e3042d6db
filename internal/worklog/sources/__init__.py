"""One module or folder per format. Each is imported only when it is used."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from worklog import catalog
from worklog.job import Job
from worklog.settings import Settings
from worklog.sources.agent import AnyAgent
from worklog.sources.source import RootFinder, Source


def _class(load: str) -> Any:
    module, _, name = load.partition(":")
    return getattr(import_module(f"{__name__}.{module}"), name)


def agent(name: str, settings: Settings) -> AnyAgent:
    facts = catalog.AGENTS[name]
    loaded: AnyAgent = _class(facts.load)(facts, settings)
    return loaded


def agents(settings: Settings, names: frozenset[str] = frozenset(catalog.AGENTS)) -> Iterator[AnyAgent]:
    """Those of the named ones that the settings leave on."""
    return (agent(name, settings) for name in catalog.AGENTS if name in names and settings.reads(name))


def source(name: str, job: Job, root_of: RootFinder) -> Source:
    loaded: Source = _class(catalog.OTHER_SOURCES[name].load)(job, root_of)
    return loaded
