"""Imports a source by its row in the catalog, so that a run pays only for those that it uses."""

from collections.abc import Iterator
from importlib import import_module

from worklog.model import catalog
from worklog.settings import Settings
from worklog.settings.job import Job
from worklog.sources.agents.agent import AnyAgent, import_named
from worklog.sources.source import Folders, Source


def load_agent(name: str, settings: Settings) -> AnyAgent:
    facts = catalog.AGENTS[name]
    agent: AnyAgent = import_named(facts.load)(facts, settings)
    return agent


def load_agents(settings: Settings, names: frozenset[str] = frozenset(catalog.AGENTS)) -> Iterator[AnyAgent]:
    """Yield those of the named agents that the settings leave on."""
    return (load_agent(name, settings) for name in catalog.AGENTS if name in names and settings.reads(name))


def load_source(name: str, job: Job, folders: Folders) -> Source:
    module, _, class_name = catalog.OTHER_SOURCES[name].load.partition(":")
    source: Source = getattr(import_module(f"worklog.{module}"), class_name)(job, folders)
    return source
