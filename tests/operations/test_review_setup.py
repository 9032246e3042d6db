"""The set-up changes the projects that were meant, and no others."""

import re
import tomllib
from datetime import timedelta

import msgspec
import pytest

from support.calendars import calendar, meeting, reply
from support.history import D, configure, manual, rollout, turn
from support.review import DAY, desk, rows, settings_file
from support.run import cli, report, repository
from worklog.core.errors import RunError, UsageError
from worklog.operations.review.setup_form import SetupForm


def work_in(*folders, first_hour=6):
    for hour, folder in enumerate(folders, first_hour):
        rollout(turn(f"{hour:02}:00", f"{hour:02}:10"), cwd=folder)


def save(projects=None, **fields):
    """Save the form. `projects` gives a client, or a client and where it is shown, by label."""
    at = desk()
    shown = at.setup(DAY, DAY)
    ids = {project.label: project.id for project in shown.projects}
    choices = {
        ids[label]: dict(
            zip(
                ("client", "shown"),
                (choice, "everywhere") if isinstance(choice, str) else choice,
                strict=True,
            )
        )
        for label, choice in (projects or {}).items()
    }
    at.save_setup(msgspec.convert({"projects": choices, **fields}, SetupForm), DAY, DAY, shown.revision)
    return tomllib.loads(settings_file().read_text())


def clients():
    return {project["name"]: project["client"] for day in report()["days"] for project in day["projects"]}


def rule(glob, *lines):
    return "\n".join([f'[[projects]]\nmatch = ["{glob}"]', *lines, ""])


RULES = {
    "no rules": ("", {"a": "Acme"}, {"a": "Acme", "b": None}),
    "its own rule": (rule("/r/a", 'client = "Old"'), {"a": "Acme"}, {"a": "Acme", "b": None}),
    "a shared rule": (rule("/r/*", 'client = "Old"'), {"a": "Acme"}, {"a": "Acme", "b": "Old"}),
    "out of a shared rule": (rule("/r/*", 'client = "Old"'), {"a": ""}, {"a": None, "b": "Old"}),
    "a rule with two folders": (
        rule('/r/a", "/r/b', 'client = "Old"'),
        {"b": "Acme"},
        {"a": "Old", "b": "Acme"},
    ),
    "its own rule, but behind another": (
        rule("/r/*", 'client = "Old"') + rule("/r/a", 'client = "Lost"'),
        {"a": "Acme"},
        {"a": "Acme", "b": "Old"},
    ),
    "its client is taken, with a catch-all behind": (
        rule("/r/a", 'client = "Old"') + rule("/r/*", 'client = "Rest"'),
        {"a": ""},
        {"a": None, "b": "Rest"},
    ),
    "the blank rules of config init": (
        rule("/r/a", 'client = ""') + rule("/r/b", 'client = ""'),
        {"b": "Acme"},
        {"a": None, "b": "Acme"},
    ),
    "rules that give a name": (
        rule("/r/a", 'name = "Both"') + rule("/r/b", 'name = "Both"'),
        {"Both": "Acme"},
        {"Both": "Acme"},
    ),
    "a name is excluded": (rule("/r/*", 'name = "Both"'), {"Both": ("", "excluded")}, {}),
    "another letter case": ("[clients.Acme]", {"a": " ACME ", "b": "acme"}, {"a": "Acme", "b": "Acme"}),
}


@pytest.mark.parametrize(("settings", "changes", "expected"), RULES.values(), ids=list(RULES))
def test_only_the_chosen_project_changes(settings, changes, expected):
    work_in("/r/a", "/r/b")
    configure(settings)
    save(changes)
    assert clients() == expected


def test_a_project_that_leaves_a_shared_rule_keeps_its_terms():
    work_in("/r/a", "/r/b")
    configure(rule("/r/*", 'client = "Acme"', "rate = 99.50"))
    assert save({"a": ("Acme", "private")})["projects"][0] == {
        "match": ["/r/a"],
        "client": "Acme",
        "private": True,
        "rate": 99.5,
    }


@pytest.mark.parametrize("choice", ["Acme", ("", "excluded")])
def test_a_rule_for_the_home_folder_takes_in_no_other_project(home, choice):
    work_in(home, home / "shop")
    save({"home": choice, "shop": "Shop"})
    work_in(home / "later", first_hour=12)
    assert clients() == {"shop": "Shop", "later": None} | ({"home": "Acme"} if choice == "Acme" else {})


def test_a_repository_inside_another_stays_as_it_was(home):
    outer = repository(home / "mono")
    work_in(outer, outer / "src", repository(outer / "vendored"))
    save({"mono": "Acme"})
    assert clients() == {"mono": "Acme", "vendored": None}


def test_a_name_from_the_manual_file_gets_a_client():
    manual(f"{D},09:00,10:00,Planning,,", f"{D},10:00,11:00,Calls,Shop,")
    assert [project.label for project in desk().setup(DAY, DAY).projects] == ["Planning"]
    save({"Planning": "Acme"}, clients={"Shop": {"rate": "60"}})
    assert clients() == {"Planning": "Acme", "Calls": "Shop"}
    assert "60.00" in cli("timesheet", "--period", D, "--client", "Shop").stdout


def test_a_client_whose_name_is_near_anothers_is_not_warned_of():
    work_in("/r/a", "/r/b")
    save({"a": "Client A", "b": "Client B"}, clients={"Client A": {"rate": "1"}})
    assert clients() == {"a": "Client A", "b": "Client B"}
    cli("timesheet", "--period", D, "--strict")


def test_a_masked_name_is_never_written():
    work_in("/r/nightjar", "/r/b")
    configure("[redact]\npatterns = ['(?i)nightjar']\n" + rule("/r/nightjar", 'client = "Nightjar"'))
    assert "ightjar" not in msgspec.json.encode(desk().setup(DAY, DAY)).decode()
    saved = save({"b": "[masked]", "[masked]": ("[masked]", "private")}, clients={"[masked]": {"rate": "5"}})
    assert saved["clients"] == {"Nightjar": {"rate": 5}}
    assert [each["client"] for each in saved["projects"]] == ["Nightjar", "Nightjar"]


def test_an_excluded_rule_is_listed_but_not_its_projects():
    work_in("/r/secret-plan")
    configure(rule("/r/*", "exclude = true"))
    shown = desk().setup(DAY, DAY)
    assert ([each.label for each in shown.excluded], shown.projects) == (["/r/*"], [])


def test_a_clients_meetings_go_by_domains_and_whole_words_and_before_a_catch_all():
    titles = [
        "Shop",
        "shop: sync",
        "Call with Shop",
        "[Shop] review",
        "Grocery shopping",
        "Workshop",
        "Plan 7",
    ]
    events = [meeting(f"{hour}:00", f"{hour}:30", title=title) for hour, title in enumerate(titles, 10)]
    calendar(
        *events,
        meeting("20:00", "20:30", reply("bob@shop.example", "ACCEPTED"), title="Guest"),
        written="2 10:00",
    )
    configure('[sources.calendar]\nfiles = "~/calendars"\n[[meetings]]\nmatch = ["*"]\n[clients.Shop]')
    save(clients={"Shop": {"meetings": "@shop.example, Shop, Plan *"}})
    assert rows("--client", "Shop")[0]["seconds"] == 6 * 1800
    assert not re.search("Grocery|Workshop", cli("report", "--period", D, "--client", "Shop").stdout)
    assert desk().setup(DAY, DAY).clients[0].meetings == "*@shop.example, Shop, Plan *"
    assert save(clients={"Shop": {"meetings": ""}})["meetings"] == [{"match": ["*"]}]


def test_a_projects_own_terms_are_shown_and_do_not_pass_to_another_client():
    work_in("/r/a")
    configure(rule("/r/a", 'client = "Acme"', "rate = 150"))
    assert desk().setup(DAY, DAY).projects[0].own_terms == "Its own rate: 150"
    assert save({"a": "Globex"})["projects"] == [{"match": ["/r/a"], "client": "Globex"}]


def test_meetings_without_a_client_get_theirs_one_by_one():
    manual(f"{D},09:00,10:00,Meetings,,Kickoff")
    assert desk().setup(DAY, DAY).projects == []
    assert [(item.kind, item.place) for item in desk().month(DAY, DAY).attention] == [
        ("no client", "calendar")
    ]


def test_a_long_range_lists_all_its_projects():
    rollout(turn("-100 09:00"), cwd="/r/early")
    assert [project.label for project in desk().setup(DAY - timedelta(days=100), DAY).projects] == ["early"]


@pytest.mark.parametrize(
    ("typed", "rate"), [("120", 120), ("99,5", 99.5), ("8 000", 8000), ("0.125", 0.125), ("", None)]
)
def test_a_rate_as_people_type_it(typed, rate):
    configure("[clients.Acme]\nrate = 1")
    assert save(clients={"Acme": {"rate": typed}})["clients"]["Acme"].get("rate") == rate


WRONG = {
    "a rate with a sign": ({"clients": {"Acme": {"rate": "€120"}}}, "must be a number"),
    "a rate that is two": ({"clients": {"Acme": {"rate": "1.200"}}}, "ambiguous"),
    "a step": ({"clients": {"Acme": {"round_to": "soon"}}}, "not a duration"),
    "a prefix": ({"prefixes": "ACME-1"}, "no prefix"),
    "a missing calendar": ({"calendars": "~/none.ics"}, "no calendar at"),
    "a calendar's address": ({"calendars": "webcal://example.com/a.ics"}, "Export it"),
}


@pytest.mark.parametrize(("fields", "message"), WRONG.values(), ids=list(WRONG))
def test_a_wrong_value_saves_nothing(fields, message):
    with pytest.raises(UsageError, match=message):
        save(first_name="First", **fields)
    assert not settings_file().exists()


TERMS = {
    "a table": "# Agreed\n[clients.Acme]  # net\nrate = 99.50\n[[clients.Acme.rates]]\nfrom = 2026-01-01\nrate = 120\n",
    "dotted keys": "[clients]\n'Acme'.rate = 120\n",
    "an inline table": "clients = { Shop = { rate = 1 }, Acme = { rate = 120 } }\n",
}


@pytest.mark.parametrize("terms", TERMS.values(), ids=list(TERMS))
def test_a_renamed_client_keeps_its_terms_rules_tracker_and_entries(terms):
    others = (
        '[[meetings]]\nmatch = ["Sync"]\nclient = "Acme"\n[trackers.work]\nkind = "toggl"\nclient = "Acme"\n'
    )
    work_in("/r/a")
    manual(
        f"{D},09:00,10:00,Call,acme,", settings=terms + rule("/r/a", 'client = "Acme"', "rate = 200") + others
    )
    before = settings_file().read_text()
    save(clients={"Acme": {"name": "Acme GmbH"}})
    assert settings_file().read_text() == re.sub("['\"]?Acme['\"]?", '"Acme GmbH"', before)
    assert [(row["project"], row["client"], row["amount"]) for row in rows("--strict")] == [
        ("a", "Acme GmbH", "50.00"),
        ("Call", "Acme GmbH", "120.00"),
    ]


def test_a_project_keeps_its_own_terms_if_its_clients_new_name_is_typed_beside_it_too():
    work_in("/r/a", "/r/b")
    own_terms = rule("/r/a", 'client = "Acme"', "rate = 200") + rule(
        "/r/b", 'client = "Acme"', "billable = false"
    )
    configure("[clients.Acme]\nrate = 120\n" + own_terms)
    save({"a": "Initech", "b": "initech"}, clients={"Acme": {"name": "Initech"}})
    assert [(row["client"], row["amount"]) for row in rows()] == [("Initech", "50.00"), ("Initech", None)]


@pytest.mark.parametrize(("name", "message"), [("shop", "another client"), (" ", "in full")])
def test_a_client_is_not_renamed_to_another_or_to_nothing(name, message):
    configure("[clients.Acme]\n[clients.Shop]")
    with pytest.raises(UsageError, match=message):
        save(clients={"Acme": {"name": name}})


def test_entries_keep_their_client_if_the_settings_cannot_be_written():
    path = manual(f"{D},09:00,10:00,Call,Büro,", settings='[clients."Büro"]')
    settings_file().write_bytes(settings_file().read_text().encode("cp1252"))
    before = path.read_bytes()
    with pytest.raises(RunError, match="lacks a letter"):
        save(clients={"Büro": {"name": "Łódź"}})
    assert path.read_bytes() == before


def test_a_renamed_clients_closed_days_are_not_billed_again():
    work_in("/r/a")
    manual(
        f"{D},09:00,10:00,Call,Acme,",
        settings="[clients.Acme]\nrate = 120\n" + rule("/r/a", 'client = "Acme"'),
    )
    cli("bills", "close", "--period", D, "--client", "Acme", now="2026-10-05T12:00Z")
    save(clients={"Acme": {"name": "Initech"}})
    assert [(row["client"], row["amount"]) for row in rows()] == [("Acme", "30.00"), ("Acme", "120.00")]
