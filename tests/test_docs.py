"""The manual names every command, flag, setting and notice, and its links and examples work."""

import re
import shlex
from functools import cache
from itertools import pairwise
from typing import get_args, get_origin

import pytest
import typer
from markdown_it import MarkdownIt
from pydantic import BaseModel

from support.history import append, days_ago, rollout, turn
from support.run import ROOT, cli
from worklog import Settings
from worklog.core.notices import ENDINGS
from worklog_cli.app import make_app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


def table(page, header):
    """Return the text of the table under the header row that starts so."""
    return re.search(rf"(?m)^{re.escape(header)}.*\n.*\n((?:\|.*\n)+)", (ROOT / page).read_text())[1]


def rows(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]
        )


APP = typer.main.get_command(make_app())
COMMANDS = dict(commands(APP))
FLAGS_BY_COMMAND = table("docs/commands.md", "| Command | Its own flags |")


def test_every_command():
    listed = [name.strip("`") for name, *_ in rows(table("docs/commands.md", "| Command | Does |"))]
    assert sorted(listed) == sorted(COMMANDS)


def test_every_flag_is_listed_with_its_command():
    groups = {word: quoted(flags) for word, flags in rows(table("docs/commands.md", "| Word | Flags |"))}
    listed = {
        f"{name.strip('`')} {flag}"
        for name, *cells in rows(FLAGS_BY_COMMAND)
        for word in re.findall(r"[\w-]+", " ".join(cells))
        for flag in groups.get(word, [word])
    }
    assert listed == {
        f"{name} {flag}"
        for name, command in COMMANDS.items()
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--")
    }


def test_every_flag_is_explained():
    prose = MANUAL.replace(FLAGS_BY_COMMAND, "")
    flags = {
        flag
        for command in (APP, *COMMANDS.values())
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("-")
    }
    assert len(flags) > 20
    assert [flag for flag in flags if not re.search(rf"[` ]{flag}(?![\w-])", prose)] == []


def settings(kind, name=""):
    """Yield the dotted name of every setting and table of settings in this type."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for key, field in kind.model_fields.items():
            dotted = f"{name}.{field.alias or key}".lstrip(".")
            yield dotted
            yield from settings(field.annotation, dotted)
    for inner in get_args(kind):
        yield from settings(inner, f"{name}.NAME" if get_origin(kind) is dict else name)


def documented_settings():
    """Yield the dotted name of each key in the manual's table, where a bold row opens a section."""
    sections = [""]
    for cell, *_ in rows(table("docs/settings.md", "| Key | Default |")):
        if cell.startswith("**"):
            _, heading, cell = cell.split("**")
            # In "`[sources.codex]`, `.pi`", the second is short for sources.pi.
            first, *siblings = (name.strip("[]") for name in quoted(heading))
            sections = [first, *(first.rpartition(".")[0] + sibling for sibling in siblings)]
        yield from (f"{section}.{key}".lstrip(".") for section in sections for key in quoted(cell))


def test_every_setting():
    def keys(names):
        return {name for name in names if not any(other.startswith(f"{name}.") for other in names)}

    assert keys(set(documented_settings())) == keys(set(settings(Settings)))


def test_every_notice():
    source = "".join(path.read_text() for path in (ROOT / "internal").rglob("*.py"))
    raised = re.findall(r'(?:notice\(\s*[^,()]+,|GitError\()\s*"([a-z_]+)"', source)
    assert set(raised) == ENDINGS.keys()
    assert [name for name in ENDINGS if f"`{name}`" not in MANUAL] == []


@cache
def anchors(page):
    """Return the anchors that GitHub gives the page's headings."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [text.content for tag, text in pairwise(tokens) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_way_to_a_closed_month(home, monkeypatch):
    """The rule is appended, so the blank one that `config init` wrote for its folder stands before it."""
    monkeypatch.setenv("EDITOR", "sed -i s/Probe/Readiness/")
    rollout(turn("2026-11-03T09:00Z"), cwd=home / "projects/acme-api", title="Probe")
    for kind, text in re.findall(
        r"```(sh|toml)\n(.*?)```",
        (ROOT / "docs/timesheets.md").read_text().partition("in a terminal")[2],
        re.DOTALL,
    ):
        if kind == "toml":
            append(home / ".config/worklog/config.toml", [text])
        for line in text.strip().splitlines() if kind == "sh" else ():
            cli(*shlex.split(line)[1:], now="2026-12-02T08:00Z")
    statement = (home / "acme.html").read_text()
    # A quarter of an hour and the call's hour, at 120.
    assert [
        text for text in ("2026-041", "Readiness", "Roadmap call", "150.00 EUR") if text not in statement
    ] == []


def test_the_python_example(capsys):
    rollout(turn(days_ago(1)), title="Probe")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1])
    assert capsys.readouterr().out.startswith(f"{days_ago(1).date()} Probe 1\n")
