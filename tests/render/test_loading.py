"""A command loads only the libraries that it needs, as most of a short run goes to imports."""

import subprocess
import sys

import pytest

from support.run import ROOT

PROGRAM = """
import sys
from worklog_cli.main import execute

code = execute(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
sys.exit(code)
"""
SAMPLE = ["--config", str(ROOT / "testdata/sample/config.toml"), "--period", "2026-09-22"]
STATEMENT = ["timesheet", *SAMPLE, "--client", "Acme", "--format"]
OF_FORMATS = {"jinja2", "xlsxwriter", "icalendar", "rich.console"}

CASES = {
    "help": (["--help"], OF_FORMATS | {"msgspec", "pydantic_settings"}),
    "help that lists the formats": (["timesheet", "--help"], OF_FORMATS | {"msgspec", "pydantic_settings"}),
    "a report as text": (["report", *SAMPLE], OF_FORMATS),
    "a statement as Markdown": ([*STATEMENT, "markdown"], OF_FORMATS),
}


@pytest.mark.parametrize(("arguments", "unneeded"), CASES.values(), ids=list(CASES))
def test_unneeded_libraries_are_not_loaded(arguments, unneeded):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], capture_output=True, check=True)
    loaded = set(done.stderr.decode().split())
    assert "typer" in loaded
    assert not loaded & unneeded
