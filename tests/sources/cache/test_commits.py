"""Git is asked again exactly when its answer may have changed."""

import shutil
import time

import pytest

from support.history import D, configure, day, write
from support.run import ON_D, cli, collect, commit, git, repository, use_new_git, warnings
from worklog.sources.git import log
from worklog.sources.git.program import Repository

SETTINGS = '[cache]\nenabled = true\n[sources.git]\nroots = ["~/src"]\n'
OTHER = "Other <other@example.com>"


@pytest.fixture
def app(home):
    configure(SETTINGS)
    path = repository(home / "src/app")
    commit(path, "-3 09:00", "Base")
    commit(path, "09:00", "Mine")
    commit(path, "09:30", "Theirs", "--author", OTHER)
    return path


@pytest.fixture
def asked(monkeypatch):
    """The git commands that are run from now on."""
    commands, run = [], Repository._run
    monkeypatch.setattr(
        Repository,
        "_run",
        lambda self, *words, **options: commands.append(words[0]) or run(self, *words, **options),
    )
    return commands


def subjects(since=D, until=None):
    time.sleep(0.03)  # a repository that has only just changed is not cached
    return [event.title for event in collect(since, until).events if event.kind == "commit"]


def held(home):
    database = home / ".cache/worklog/cache.sqlite"
    return database.read_bytes() if database.exists() else b""


def test_one_answer_serves_its_parts_and_all_time_after_the_last_commit(app, asked):
    assert subjects(day(-10), D) == ["Base", "Mine"] and asked
    asked.clear()
    git(app, "status")
    assert (subjects(), subjects(day(-3)), subjects(day(40)), subjects(day(-5), day(40))) == (
        ["Mine"],
        ["Base"],
        [],
        ["Base", "Mine"],
    )
    assert asked == []
    assert subjects(day(-30), D) == ["Base", "Mine"] and asked


def test_a_later_commit_is_not_taken_for_absent(app):
    commit(app, "20 09:00", "Later")
    assert (subjects(), subjects(day(20)), subjects(D, day(25))) == (["Mine"], ["Later"], ["Mine", "Later"])


def other_is_me(path):
    write(path, ["[user]", "email = other@example.com"])


def on_a_branch(app, name="topic/deep"):
    git(app, "switch", "-qc", name)
    commit(app, "10:00", "More")
    git(app, "switch", "-q", "main")


def detached_in_worktree(app):
    git(app, "worktree", "add", "-q", "--detach", app.parents[1] / "tree")


def with_no_user(app):
    git(app, "config", "--unset", "user.email")
    write(app.parents[1] / ".gitconfig", ["[user]", "email = dev@example.com"])


def following(app, target, ref="refs/heads/follower"):
    """Make `ref` a symbolic one, whose `target` can then be moved to the tag `later`."""
    on_a_branch(app, "topic")
    git(app, "update-ref", target, "main")
    git(app, "tag", "later", "topic")
    git(app, "branch", "-D", "topic")
    git(app, "symbolic-ref", ref, target)


MAILMAP = ["Dev <dev@example.com> <other@example.com>"]
# What is prepared, what then changes, and the subjects before and after that.
CHANGES = {
    "a commit": (None, lambda app: commit(app, "10:00", "More"), ["Mine"], ["Mine", "More"]),
    "a reset": (None, lambda app: git(app, "reset", "-q", "--hard", "HEAD~2"), ["Mine"], []),
    "a deleted branch": (
        on_a_branch,
        lambda app: git(app, "branch", "-D", "topic/deep"),
        ["Mine", "More"],
        ["Mine"],
    ),
    "a deleted packed branch": (
        lambda app: (on_a_branch(app), git(app, "pack-refs", "--all")),
        lambda app: git(app, "branch", "-D", "topic/deep"),
        ["Mine", "More"],
        ["Mine"],
    ),
    "a commit on a worktree's detached HEAD": (
        detached_in_worktree,
        lambda app: commit(app.parents[1] / "tree", "10:00", "More"),
        ["Mine"],
        ["Mine", "More"],
    ),
    "the repository's user": (
        None,
        lambda app: git(app, "config", "user.email", "other@example.com"),
        ["Mine"],
        ["Theirs"],
    ),
    "the global user": (
        with_no_user,
        lambda app: other_is_me(app.parents[1] / ".gitconfig"),
        ["Mine"],
        ["Theirs"],
    ),
    "an included file that was missing": (
        lambda app: git(app, "config", "include.path", "../../../work.inc"),
        lambda app: other_is_me(app.parents[1] / "work.inc"),
        ["Mine"],
        ["Theirs"],
    ),
    "a file included for the folder": (
        lambda app: (
            git(app, "config", "includeIf.gitdir:~/src/.path", "~/work.inc"),
            write(app.parents[1] / "work.inc", ["[core]", "abbrev = 9"]),
        ),
        lambda app: other_is_me(app.parents[1] / "work.inc"),
        ["Mine"],
        ["Theirs"],
    ),
    "a .mailmap": (None, lambda app: write(app / ".mailmap", MAILMAP), ["Mine"], ["Mine", "Theirs"]),
    "a mailmap elsewhere": (
        lambda app: git(app, "config", "mailmap.file", "~/names"),
        lambda app: write(app.parents[1] / "names", MAILMAP),
        ["Mine"],
        ["Mine", "Theirs"],
    ),
    "a replaced commit": (
        None,
        lambda app: git(app, "replace", "--graft", "HEAD", "HEAD~2"),
        ["Mine"],
        [],
    ),
    "the target of a symbolic branch": (
        lambda app: following(app, "refs/remotes/origin/topic"),
        lambda app: git(app, "update-ref", "refs/remotes/origin/topic", "later"),
        ["Mine"],
        ["Mine", "More"],
    ),
    "the target of a symbolic branch whose file is as long as a hash": (
        lambda app: following(app, "refs/remotes/origin/release-2026-09"),
        lambda app: git(app, "update-ref", "refs/remotes/origin/release-2026-09", "later"),
        ["Mine"],
        ["Mine", "More"],
    ),
    "the local target of a symbolic branch": (
        lambda app: following(app, "refs/heads/next"),
        lambda app: git(app, "update-ref", "refs/heads/next", "later"),
        ["Mine"],
        ["Mine", "More"],
    ),
    "a remote's branch that a worktree's HEAD is on": (
        lambda app: (
            detached_in_worktree(app),
            following(app, "refs/remotes/origin/topic", "worktrees/tree/HEAD"),
        ),
        lambda app: git(app, "update-ref", "refs/remotes/origin/topic", "later"),
        ["Mine"],
        ["Mine", "More"],
    ),
    "the setting authors": (
        None,
        lambda app: configure(f'{SETTINGS}authors = ["other@example.com"]'),
        ["Mine"],
        ["Theirs"],
    ),
    "the setting exclude_branches": (
        on_a_branch,
        lambda app: configure(f'{SETTINGS}exclude_branches = ["topic/*"]'),
        ["Mine", "More"],
        ["Mine"],
    ),
}


@pytest.mark.parametrize(("prepare", "change", "before", "after"), CHANGES.values(), ids=list(CHANGES))
def test_a_change_is_seen(app, prepare, change, before, after):
    if prepare:
        prepare(app)
    assert subjects() == subjects() == before
    change(app)
    assert subjects() == subjects() == after


def test_another_file_of_global_settings_is_seen(app, home, monkeypatch):
    with_no_user(app)
    other_is_me(home / "other.gitconfig")
    assert subjects() == ["Mine"]
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "other.gitconfig"))
    assert subjects() == ["Theirs"]


def test_a_commit_is_seen_with_reftable(app, monkeypatch, asked):
    use_new_git(monkeypatch)
    shutil.rmtree(app / ".git/logs")
    git(app, "refs", "migrate", "--ref-format=reftable")
    assert subjects() == ["Mine"]
    asked.clear()
    assert subjects() == ["Mine"] and asked == []
    commit(app, "10:00", "More")
    assert subjects() == ["Mine", "More"]


def test_a_warning_is_not_lost(app):
    git(app, "config", "--unset", "user.email")
    subjects()
    assert warnings() == warnings() == ["git_author_unknown"]


def test_a_deep_commit_serves_only_the_range_that_found_it(app, monkeypatch):
    """Git stops at a commit that is over 30 days older than the range, so only the longer range reaches the other."""
    monkeypatch.setattr(log, "_ALWAYS_READ", 1)
    commit(app, "-50 09:00", "With a wrong clock")
    commit(app, "1 09:00", "Latest")
    assert subjects(day(-60), day(1)) == ["With a wrong clock", "Base", "Mine", "Latest"]
    assert subjects() == []


KEPT_OUT = {
    "a secret": ("", "Rotate ghp_" + "x7Kq2mVb9TzR4nWd6JpY" * 2, b"x7Kq"),
    "a word of a pattern": ('[redact]\npatterns = ["merger"]', "Plan the merger", b"merger"),
    "an excluded project": (
        '[[projects]]\nmatch = ["~/src/app"]\nexclude = true',
        "Plan the merger",
        b"merger",
    ),
    "an excluded part": (
        '[[projects]]\nmatch = ["~/src/app/deal"]\nexclude = true',
        "Plan the merger",
        b"merger",
    ),
}


@pytest.mark.parametrize(("settings", "subject", "word"), KEPT_OUT.values(), ids=list(KEPT_OUT))
def test_what_is_kept_out(app, home, settings, subject, word):
    configure(SETTINGS + settings)
    write(app / "deal/plan", ["x"])
    git(app, "add", "deal")
    git(app, "commit", "-qm", subject, at="10:00")
    assert subjects() == subjects()
    assert word not in held(home)


def test_it_keeps_only_the_users_commits_and_only_while_the_repository_is_there(app, home):
    subjects()
    assert b"Mine" in held(home) and b"Theirs" not in held(home) and b"other@" not in held(home)
    shutil.rmtree(app)
    subjects()
    assert b"Mine" not in held(home)


def test_forgetting_erases_them(app, home):
    time.sleep(0.03)
    cli("report", *ON_D)
    assert b"Mine" in held(home)
    cli("ledger", "forget", *ON_D, "--yes")
    assert b"Mine" not in held(home)


def test_forgetting_erases_them_even_if_the_ledger_has_none(app, home):
    configure(f"{SETTINGS}[ledger]\nenabled = false")
    subjects()
    assert b"Mine" in held(home)
    assert "stored nothing" in cli("ledger", "forget", "--project", "app").stdout
    assert b"Mine" not in held(home)


def test_no_path_in_an_excluded_project_through_gits_settings(app, home):
    configure(f'{SETTINGS}[[projects]]\nmatch = ["~/merger"]\nexclude = true')
    other_is_me(home / "merger/.gitconfig")
    write(home / ".gitconfig", ['[includeIf "gitdir:~/merger/"]', "path = ~/merger/.gitconfig"])
    assert subjects() == subjects() == ["Mine"]
    assert b"merger" not in held(home)
