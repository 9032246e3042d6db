"""The manual names every command, flag, setting and notice, and its links and examples work."""

import re
import shlex

import pytest
import typer
from pydantic import BaseModel

from support.history import append, days_ago, rollout, turn
from support.run import ROOT, cli
from worklog.core.notices import ENDINGS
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
    names = [field.alias or name for block in blocks for name, field in block.model_fields.items()]
    assert [name for name in names if not re.search(rf"[`.\[\n]{name}\b", page)] == []


def test_every_notice():
    source = "".join(path.read_text() for path in (ROOT / "internal").rglob("*.py"))
    raised = re.findall(r'(?:notice\(\s*[^,()]+,|GitError\()\s*"([a-z_]+)"', source)
    assert set(raised) == ENDINGS.keys()
    assert [name for name in ENDINGS if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_way_to_a_closed_month(home, monkeypatch):
    """The rule is appended, so the blank one that `config init` wrote for its folder stands before it."""
    monkeypatch.setenv("EDITOR", "sed -i s/Probe/Readiness/")
    rollout(turn("2026-11-03T09:00Z"), cwd=home / "projects/acme-api", title="Probe")
    for kind, text in re.findall(
        r"```(sh|toml)\n(.*?)```", (ROOT / "docs/timesheets.md").read_text(), re.DOTALL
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
