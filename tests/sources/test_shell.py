import sqlite3
from contextlib import closing

import pytest

from support.history import configure, day, ms, write
from support.run import ON_D, cli, collect, minutes


def zsh(home, *commands):
    write(home / ".zsh_history", [f": {ms(time) // 1000}:0;{text}" for time, text in commands])


def commands():
    return [event.meta["command"] for event in collect().events]


def test_it_is_off_by_default(home):
    zsh(home, ("09:00", "make"))
    assert commands() == []


def test_order_exclusions_and_masking(home):
    configure('[sources.shell]\nenabled = true\nexclude = ["^pass "]')
    zsh(
        home,
        ("1 09:00", "late"),
        ("10:00", "TOKEN=abc deploy"),
        ("09:00", "make"),
        ("09:00", "make"),
        ("09:30", "pass show"),
    )
    assert commands() == ["make", "make", "TOKEN=[masked] deploy"]
    assert minutes() == {"(no project)": 0}


def test_an_exclusion_finds_the_undated_commands_that_bash_appended(home):
    configure('[sources.shell]\nenabled = true\nexclude = ["^pass "]')
    stamps = [f"#{ms(time) // 1000}" for time in ("09:00", "09:10")]
    write(home / ".bash_history", [stamps[0], "make", stamps[1], "ls", "pass show bank"])
    assert commands() == ["make"]


def test_a_report_summarises(home):
    configure("[sources.shell]\nenabled = true")
    zsh(home, ("09:00", "git status"), ("09:01", "git push origin"), ("09:02", "sudo make"))
    text = cli("report", *ON_D).stdout
    assert "Shell: 3 commands (git 2, make 1)" in text and "origin" not in text


@pytest.mark.parametrize(
    ("name", "setting"), [(".zsh_history", "EXTENDED_HISTORY"), (".bash_history", "HISTTIMEFORMAT")]
)
def test_an_undated_history_names_the_setting(home, name, setting):
    configure("[sources.shell]\nenabled = true")
    write(home / name, ["ls", "make"])
    assert [setting in notice.message for notice in collect().warnings if notice.source == "shell"] == [True]


def test_atuin_gives_hours_and_hides_copies_deletions_and_agents(home):
    configure("[sources.shell]\nenabled = true")
    zsh(home, ("09:00", "make"), ("09:20", "deleted"), ("09:30", "only in zsh"))
    (home / ".local/share/atuin").mkdir(parents=True)
    rows = [
        ("09:00:00.400", "make", None, "dev"),
        ("09:10", "ls", None, "dev"),
        ("09:20", "deleted", 1, "dev"),
        ("09:25", "rg", None, "codex"),
    ]
    with closing(sqlite3.connect(home / ".local/share/atuin/history.db")) as connection, connection:
        connection.execute("create table history (timestamp integer, command, cwd, deleted_at, author)")
        connection.executemany(
            "insert into history values (?, ?, '/r/app', ?, ?)", [(ms(t) * 10**6, *rest) for t, *rest in rows]
        )
    assert commands() == ["make", "ls", "only in zsh"]
    assert minutes() == {"app": 15, "(no project)": 0}


def atuin(path, *rows):
    """Each row is a time, an author and an author_kind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("create table history (timestamp integer, command, cwd, author, author_kind)")
        values = [(ms(time) * 10**6, f"by {author}", author, kind) for time, author, kind in rows]
        connection.executemany("insert into history values (?, ?, '/r/app', ?, ?)", values)
    configure("[sources.shell]\nenabled = true")


def test_an_exclusion_takes_no_time_from_atuin_for_a_commands_later_lines(home):
    atuin(home / ".local/share/atuin/history.db", ("09:00", "hand; do\n  make\ndone", 1))
    configure('[sources.shell]\nenabled = true\nexclude = ["^ "]')
    assert minutes() == {"app": 5}


def test_atuins_kind_of_author_beats_the_name(home):
    rows = [("08:00", "cursor", 2), ("09:00", "pi", 1), ("10:00", "codex", None), ("11:00", "dev", None)]
    atuin(home / ".local/share/atuin/history.db", *rows)
    assert commands() == ["by pi", "by dev"]


def test_a_command_that_was_saved_as_the_persons_yields_to_atuins_word(home):
    settings = "[sources.shell]\nenabled = true\n[ledger]\nenabled = true"
    database = home / ".local/share/atuin/history.db"
    atuin(database, ("08:00", "cursor", None), ("09:00", "dev", None))
    configure(settings)
    cli("ledger", "save")
    database.unlink()
    atuin(database, ("08:00", "cursor", 2))
    configure(settings)
    assert commands() == ["by dev"]
    cli("ledger", "save")
    database.unlink()
    assert commands() == ["by dev"]


def hide_a_project(key):
    configure(f'[sources.shell]\nenabled = true\n[[projects]]\nmatch = ["/r/secret"]\n{key} = true')


def test_an_excluded_project_keeps_commands_with_no_directory_out_of_output_and_ledger(home):
    atuin(home / ".local/share/atuin/history.db", ("09:00", "dev", 1))
    zsh(home, ("10:00", "vim merger.md"))
    hide_a_project("exclude")
    cli("ledger", "save")
    assert (commands(), minutes()) == (["by dev"], {"app": 5})
    assert [(n.code, n.level) for n in collect().warnings if n.source == "shell"] == [
        ("shell_commands_hidden", "info")
    ]
    (home / ".zsh_history").unlink()
    configure("[sources.shell]\nenabled = true")
    assert commands() == ["by dev"]


def test_commands_that_were_saved_before_an_exclusion_are_hidden_but_kept(home):
    configure("[sources.shell]\nenabled = true")
    zsh(home, ("10:00", "vim merger.md"))
    cli("ledger", "save")
    (home / ".zsh_history").unlink()
    hide_a_project("exclude")
    cli("ledger", "save")
    assert commands() == []
    configure("[sources.shell]\nenabled = true")
    assert commands() == ["vim merger.md"]


def test_a_private_project_keeps_commands_with_no_directory_out_of_a_digest(home):
    atuin(home / ".local/share/atuin/history.db", ("09:00", "dev", 1))
    zsh(home, ("10:00", "vim resume.md"))
    hide_a_project("private")
    digest = cli("digest", "--dry-run", "--full", "--format", "json", now=f"{day(1)}T08:00Z").stdout
    assert ("by dev" in digest, "vim" in digest) == (True, False)
    assert commands() == ["by dev", "vim resume.md"]


MOVES = {
    "data_dir": ({}, ".config/atuin", 'data_dir = "~/vault"'),
    "a variable in db_path": ({}, ".config/atuin", 'data_dir = "~/no"\ndb_path = "${HOME}/vault/history.db"'),
    "ATUIN_CONFIG_DIR": ({"ATUIN_CONFIG_DIR": "elsewhere"}, "elsewhere", 'db_path = "~/vault/history.db"'),
    "ATUIN_DB_PATH": ({"ATUIN_DB_PATH": "vault/history.db"}, ".config/atuin", 'db_path = "~/no.db"'),
    "ATUIN_DATA_DIR": ({"ATUIN_DATA_DIR": "vault"}, ".config/atuin", 'data_dir = "~/no"'),
}


@pytest.mark.parametrize(("variables", "folder", "settings"), MOVES.values(), ids=list(MOVES))
def test_atuins_database_is_found_wherever_it_is_moved(home, monkeypatch, variables, folder, settings):
    for name, path in variables.items():
        monkeypatch.setenv(name, str(home / path))
    write(home / folder / "config.toml", [settings])
    atuin(home / "vault/history.db", ("09:00", "dev", 1))
    assert commands() == ["by dev"]
