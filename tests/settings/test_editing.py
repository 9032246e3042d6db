"""Single settings are changed, and the rest of the file stays as the user wrote it."""

import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from worklog.core.errors import RunError
from worklog.settings import editing
from worklog.settings.editing import Drop, Insert, Put, edited

RULE = {"match": ["~/new"], "client": "New"}
NEW_RULE = '[[projects]]\nmatch = ["~/new"]\nclient = "New"\n'
CASES = {
    "a value keeps its comment": (
        "[clients.Acme]\nrate = 120  # since May\n",
        Put(("clients", "Acme", "rate"), Decimal("99.50")),
        "[clients.Acme]\nrate = 99.50  # since May\n",
    ),
    "a new setting goes before the next table's comment": (
        '[timesheet]\nemail = "a@b"\n\n# Who pays\n[clients.Acme]  # big\n',
        Put(("timesheet", "first_name"), "First"),
        '[timesheet]\nemail = "a@b"\nfirst_name = "First"\n\n# Who pays\n[clients.Acme]  # big\n',
    ),
    "a new table follows a last line that has no end": (
        'timezone = "UTC"',
        Put(("clients", "Corner Shop", "rate"), Decimal(95)),
        'timezone = "UTC"\n\n[clients."Corner Shop"]\nrate = 95\n',
    ),
    "dotted keys": (
        "clients.Acme.rate = 1\n",
        Put(("clients", "Acme", "currency"), "EUR"),
        'clients.Acme.rate = 1\nclients.Acme.currency = "EUR"\n',
    ),
    "a setting is taken out": (
        '[time]\npadding = "2m"\nday_start = "04:00"\n',
        Put(("time", "padding"), None),
        '[time]\nday_start = "04:00"\n',
    ),
    "the last of some dotted keys": (
        'time.padding = "2m"\n# end\n',
        Put(("time", "padding"), None),
        "# end\n",
    ),
    "one that is not there stays out": ("# none\n", Put(("time", "padding"), None), "# none\n"),
    "a rule goes above the comment of the next": (
        '# My settings\n\n# All of Acme\n[[projects]]\nmatch = ["~/*"]\n',
        Insert("projects", 0, RULE),
        f'# My settings\n\n{NEW_RULE}# All of Acme\n[[projects]]\nmatch = ["~/*"]\n',
    ),
    "a rule is dropped": (
        f'[[projects]]\nname = "a"\n\n{NEW_RULE}',
        Drop("projects", 1),
        '[[projects]]\nname = "a"\n',
    ),
}


@pytest.mark.parametrize(("before", "edit", "after"), CASES.values(), ids=list(CASES))
def test_edited(before, edit, after):
    assert edited(before, [edit]) == after


LAYOUTS = {
    "inline": 'projects = [{match = ["~/a"], client = "A"}]\nclients = {A = {rate = 1}}\nsources = {git = {roots = []}}\n',
    "tables apart": '[clients.A]\n[[projects]]\nname = "a"\n[time]\n[clients.B]\n[[projects]]\nname = "b"\n[sources.git]\n',
    "dotted keys": "clients.A.rate = 1\nsources.git.roots = []\n",
    "empty lists": "projects = []\n[clients]\n[sources]\ncodex.home = 'C:\\codex'\n",
    "a header in a text": '[tickets.names]\nA-1 = """\n# no comment\n[no.header]\n"""\n',
    "a list over lines": '[[projects]]\nmatch = [\n  # mine\n  "~/a",\n]\n',
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=list(LAYOUTS))
def test_any_layout_takes_the_edits(text):
    edits = [
        Insert("projects", 0, RULE),
        Put(("projects", 0, "private"), True),
        Put(("clients", 'A "b"', "rate"), Decimal(2)),
        Put(("clients", "A", "currency"), "EUR"),
        Put(("sources", "calendar", "files"), ["C:\\a.ics"]),
    ]
    before, after = tomllib.loads(text), tomllib.loads(edited(text, edits))
    assert after["projects"] == [RULE | {"private": True}, *before.get("projects", [])]
    assert (after["clients"]['A "b"'], after["clients"]["A"]["currency"]) == ({"rate": 2}, "EUR")
    assert after["sources"] == before.get("sources", {}) | {"calendar": {"files": ["C:\\a.ics"]}}
    assert after.get("tickets") == before.get("tickets")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_the_line_ends_are_kept(home, encoding):
    file = home / "config.toml"
    text = '# Réglages de Zoé, à garder\r\n[timesheet]\r\nfirst_name = "Zoé"\r\n'
    file.write_bytes(text.encode(encoding))
    editing.write_text(file, edited(editing.read_text(file), [Put(("timesheet", "last_name"), "Müller")]))
    assert file.read_bytes() == f'{text}last_name = "Müller"\r\n'.encode(encoding)


def test_a_link_is_followed_and_a_device_is_refused(home):
    (home / "real.toml").write_text("")
    (home / "link.toml").symlink_to("real.toml")
    editing.write_text(home / "link.toml", "# new\n")
    assert (home / "link.toml").is_symlink() and (home / "real.toml").read_text() == "# new\n"
    with pytest.raises(RunError, match="Nothing has changed"):
        editing.write_text(Path("/dev/null"), "# new\n")
