"""The manual names every command, flag, setting and notice, and its links and examples work."""

import re

import pytest
import typer
from pydantic import BaseModel

from support.history import configure, days_ago, rollout, turn, write
from support.run import ROOT, cli
from worklog.notices import ENDINGS
from worklog.settings import schema
from worklog_cli.app import make_app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]
        )


def test_every_command_and_flag():
    found = list(commands(typer.main.get_command(make_app())))
    flags = {
        flag
        for _, command in found
        for parameter in command.params
        for flag in parameter.opts
        if flag[0] == "-"
    }
    assert [name for name, _ in found if f"| `{name}` |" not in MANUAL] == []
    assert len(flags) > 20 and [flag for flag in flags if not re.search(rf"[` ]{flag}\b", MANUAL)] == []


def test_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    blocks = [
        kind for kind in vars(schema).values() if isinstance(kind, type) and issubclass(kind, BaseModel)
    ]
    assert [
        name for block in blocks for name in block.model_fields if not re.search(rf"[`.\[\n]{name}\b", page)
    ] == []


def test_every_notice():
    source = "".join(path.read_text() for path in (ROOT / "internal").rglob("*.py"))
    raised = re.findall(r'(?:notice\(\s*[^,()]+,|GitError\()\s*"([a-z_]+)"', source)
    assert set(raised) == ENDINGS.keys()
    assert [name for name in ENDINGS if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_way_to_an_import_file(home):
    page = (ROOT / "docs/timesheets.md").read_text()
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    today = days_ago(0)
    rollout(turn(days_ago(today.day)), cwd=home / "projects/acme-api", title="Probe")
    for kind, text in blocks:
        if kind == "toml":
            configure(text)
        elif kind == "csv":
            write(home / ".config/worklog/hours.csv", text.split()[:1])
        else:
            for line in text.strip().splitlines():
                cli(*line.split()[1:])
    assert (home / "acme.csv").read_text().endswith(",Acme,acme-api,Development,Probe,0.25,First,Last\n")


def test_the_python_example(capsys):
    rollout(turn(days_ago(1)), title="Probe")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1])
    assert capsys.readouterr().out.startswith(f"{days_ago(1).date()} Probe 1\n")
