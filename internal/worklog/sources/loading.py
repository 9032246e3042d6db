"""Imports a source by its row in the catalog, so that a run pays only for those that it uses."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from worklog.job import Job
from worklog.model import catalog
from worklog.settings import Settings
from worklog.sources.agents.agent import AnyAgent
from worklog.sources.source import RootFinder, Source


def _import_class(package: str, load: str) -> Any:
    module, _, name = load.partition(":")
    return getattr(import_module(f"{package}.{module}"), name)


def load_agent(name: str, settings: Settings) -> AnyAgent:
    facts = catalog.AGENTS[name]
    agent: AnyAgent = _import_class("worklog.sources.agents", facts.load)(facts, settings)
    return agent


def load_agents(settings: Settings, names: frozenset[str] = frozenset(catalog.AGENTS)) -> Iterator[AnyAgent]:
    """Yield those of the named agents that the settings leave on."""
    return (load_agent(name, settings) for name in catalog.AGENTS if name in names and settings.reads(name))


def load_source(name: str, job: Job, root_of: RootFinder) -> Source:
    source: Source = _import_class("worklog", catalog.OTHER_SOURCES[name].load)(job, root_of)
    return source
