import os
import shutil

import pytest

from support.history import D, configure, day, rollout, set_mtime, turn, write
from support.run import ON_D, cli, collect, commit, git, minutes, repository, tree_hash, warnings
from worklog.sources.git import program as git_source


@pytest.fixture
def app(home):
    return repository(home / "src/app")


def subjects(since=D, until=None):
    return [event.title for event in collect(since, until).events if event.kind == "commit"]


def under_roots(extra=""):
    configure(f'[sources.git]\nroots = ["~/src"]\n{extra}')


def test_own_commits_on_any_branch_without_merges_or_stashes(app):
    under_roots()
    made = commit(app, "09:00", "Base")
    git(app, "switch", "-qc", "side")
    commit(app, "09:10", "On a branch")
    commit(app, "09:20", "By another", "--author", "Other <other.dev@example.com>")
    git(app, "switch", "-qc", "joined", "main")
    git(app, "merge", "-q", "--no-ff", "side", at="09:30")
    write(app / "draft", ["x"])
    git(app, "stash", "-uq", at="09:40")
    assert subjects() == ["Base", "On a branch"]
    assert (collect().events[0].ref, collect().events[0].project) == (made, str(app))
    under_roots('authors = ["OTHER.dev@example.com"]')
    assert subjects() == ["By another"]


def test_a_rebased_commit_is_listed_once_on_the_day_it_was_authored(app):
    under_roots()
    commit(app, "-20 09:00", "Base")
    git(app, "switch", "-qc", "topic")
    commit(app, "-10 09:00", "Old work")
    git(app, "branch", "backup")
    git(app, "switch", "-q", "main")
    commit(app, "-5 09:00", "Meanwhile")
    git(app, "rebase", "-q", "main", "topic", committed="09:00")
    assert (subjects(D), subjects(day(-10))) == ([], ["Old work"])
    assert subjects("2026-09") == ["Base", "Old work", "Meanwhile"]


def test_a_copy_in_another_clone_is_listed_once_also_from_the_ledger(app, home):
    under_roots("[ledger]\nenabled = true")
    commit(app, "09:10", "Work")
    git(home, "clone", "-q", app, second := home / "src/second")
    git(app, "remote", "add", "origin", "git@example.com:acme/app.git")
    git(second, "remote", "set-url", "origin", "https://dev:hunter2@example.com/acme/app")
    git(second, "config", "user.name", "Dev")
    git(second, "config", "user.email", "dev@example.com")
    git(second, "commit", "-q", "--amend", "--no-edit", committed="12:00")
    rollout(turn("09:00"), cwd=second)
    # A script can commit the same subject to unrelated repositories in one second.
    commit(unrelated := repository(home / "src/unrelated"), "-1 09:00", "Base")
    commit(unrelated, "09:10", "Work")

    def repositories():
        return sorted(event.project for event in collect().events if event.kind == "commit")

    assert repositories() == [str(second), str(unrelated)]
    cli("ledger", "save")
    shutil.rmtree(home / "src")
    assert repositories() == [str(second), str(unrelated)]
    assert not any("hunter2" in path.read_text() for path in (home / ".local/share").rglob("*.jsonl"))


def test_a_commit_behind_one_with_an_old_date_is_found(app):
    under_roots()
    commit(app, "09:00", "Today")
    commit(app, "-900 09:00", "From a wrong clock")
    assert subjects() == ["Today"]


def test_a_worktrees_commits_belong_to_its_repository(app, home):
    commit(app, "-9 09:00", "Base")
    git(app, "worktree", "add", "-q", home / "elsewhere")
    commit(home / "elsewhere", "09:10", "In the worktree")
    rollout(turn("09:00"), cwd=home / "elsewhere")
    rollout(turn("09:05"), cwd=app)
    assert (subjects(), minutes()) == (["In the worktree"], {"app": 15})


def test_a_repository_that_is_used_with_agents_counts_on_any_day_in_any_range(app, home):
    rollout(turn("00:20"), cwd=app)
    times = ["-9 09:00", "-1 23:00", "20:00", "9 09:00"]
    for time in times:
        commit(app, time, time)
    commit(repository(home / "never"), "10:00", "In a repository without a session")
    assert subjects("2026-09", "2026-10") == times
    assert [subjects(day(offset)) for offset in (-9, -1, 0, 9)] == [[time] for time in times]


def test_the_ledger_remembers_such_a_repository_once_its_sessions_are_gone(app, home):
    session = rollout(turn("-30 09:00"), cwd=app)
    set_mtime(session, "-30 09:00")
    cli("report", *ON_D, now="12:00")
    session.unlink()
    commit(app, "9 09:00", "Later")
    assert subjects(day(9)) == ["Later"]


def test_a_repository_that_agents_began_to_use_after_the_last_save_is_found(app, home):
    rollout(turn("-20 09:00"), cwd=repository(home / "old"))
    cli("report", "--period", day(-20), now="-20 12:00")
    set_mtime(rollout(turn("-10 09:00"), cwd=app), "-10 09:00")
    commit(app, "09:00", "By hand")
    assert subjects() == ["By hand"]


def test_an_excluded_originators_repository_is_not_read(app):
    configure('[sources.codex]\nexclude_originators = ["bot"]')
    rollout(turn("-9 09:00"), cwd=app, originator="bot")
    commit(app, "09:00", "Work")
    cli("ledger", "save", "--period", "2026-09")
    assert subjects() == []


def trailer(text):
    return f"Add a basket\n\nWhy.\n\nReviewed-by: A <a@example.com>\n{text}"


GITHUB = ("GitHub", "noreply@github.com")
# The message, the committer with the time at which it committed, and whether the commit is by hand.
MAKERS = {
    "Claude Code": (trailer("Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>"), None, False),
    "Codex": (trailer("Co-authored-by: Codex <noreply@openai.com>"), None, False),
    "Cursor": (trailer("Co-authored-by: Cursor <cursoragent@cursor.com>"), None, False),
    "Copilot's other address": (trailer("Co-authored-by: Copilot <copilot@github.com>"), None, False),
    "Gemini's": (trailer("Co-authored-by: Gemini <noreply@google.com>"), None, False),
    "Crush": (trailer("Assisted-by: GLM 4.6 via Crush <crush@charm.land>"), None, False),
    "help that the person declares": (trailer("Assisted-by: Claude:claude-opus coccinelle"), None, True),
    "Cursor's own trailer": (trailer("Made-with: Cursor"), None, False),
    "Copilot": (trailer("Co-authored-by: Copilot <223556219+Copilot@users.noreply.github.com>"), None, False),
    "a bot": (trailer("Co-authored-by: factory-droid[bot] <1+factory-droid[bot]@example.com>"), None, False),
    "a colleague with an agent's name": (trailer("Co-authored-by: Claude <claude@example.com>"), None, True),
    "an agent's address in the text": ("Block <noreply@anthropic.com> in the mailer", None, True),
    "a bot that only reported it": (trailer("Reported-by: scanner[bot] <s@example.com>"), None, True),
    "a squash on GitHub": ("Add tax (#12)", (*GITHUB, "09:00"), False),
    "one on GitLab": ("Add tax", ("GitLab", "noreply@gitlab.com", "09:00:02"), False),
    "aider": ("Add tax", ("Dev (aider)", "dev@example.com", "09:00"), False),
    "a commit that GitHub only rebased": ("Add tax", (*GITHUB, "15:00"), True),
    "a private address on GitHub": ("Add tax", ("Dev", "1+dev@users.noreply.github.com", "09:00"), True),
}


@pytest.mark.parametrize(("message", "committer", "is_by_hand"), MAKERS.values(), ids=list(MAKERS))
def test_a_commits_own_marks_tell_a_machines(app, message, committer, is_by_hand):
    configure('[sources.git]\nroots = ["~"]')
    name, email, committed = committer or ("Dev", "dev@example.com", "09:00")
    identity = ("-c", f"committer.name={name}", "-c", f"committer.email={email}")
    git(app, *identity, "commit", "--allow-empty", "-m", message, at="09:00", committed=committed)
    expected = ([message.partition("\n")[0]], {"app": 5 if is_by_hand else 0})
    assert (subjects(), minutes()) == expected
    cli("ledger", "save", *ON_D)
    shutil.rmtree(app)
    assert (subjects(), minutes()) == expected


HOURS = {
    "by hand after the turn": ("09:10", 15),
    "within the hour, as a block of its own": ("09:59", 12),
    "over an hour after the prompt": ("10:01", 12),
    "in the minute after the turn": ("09:02:50", 7),
}


@pytest.mark.parametrize(("time", "expected"), HOURS.values(), ids=list(HOURS))
def test_which_commits_earn_hours(app, time, expected):
    rollout(turn("09:00", "09:02"), cwd=app)
    commit(app, time, "Work")
    assert (subjects(), minutes()) == (["Work"], {"app": expected})


def test_an_unattended_agents_commit_is_listed_and_earns_nothing(app):
    rollout(turn("03:00", "03:30"), cwd=app, source="exec")
    rollout(turn("09:00", "09:55"), cwd=app)
    commit(app, "03:20", "At night")
    commit(app, "09:40", "During a long turn")
    assert (subjects(), minutes()) == (["At night", "During a long turn"], {"app": 20})


def test_an_empty_repository_is_silent(app):
    under_roots()
    assert (subjects(), warnings()) == ([], [])


def test_a_broken_repository_is_a_warning_and_costs_no_other(app, home):
    under_roots()
    commit(app, "09:00", "Fine")
    write(repository(home / "src/broken") / ".git/HEAD", ["garbage"])
    assert (subjects(), warnings()) == (["Fine"], ["git_repo_skipped"])


def test_no_identity_is_a_warning(app):
    under_roots()
    commit(app, "09:00", "Whose?")
    git(app, "config", "--unset", "user.email")
    assert (subjects(), warnings()) == ([], ["git_author_unknown"])


def test_a_missing_or_slow_git_is_a_warning(app, home, monkeypatch):
    under_roots()
    usual = os.environ["PATH"]
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert warnings() == ["git_program_missing"]
    write(home / "bin/git", ["#!/bin/sh", "exec sleep 30"]).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{usual}")
    monkeypatch.setattr(git_source, "TIMEOUT_SECONDS", 0.2)
    assert warnings() == ["git_repo_slow"]


def test_no_program_from_the_repositorys_config_runs(app, home, monkeypatch):
    under_roots()
    commit(app, "09:00", "Work")
    script = write(home / "script", ["#!/bin/sh", f"touch {home}/ran"])
    script.chmod(0o755)
    for key in ("core.pager", "core.fsmonitor", "gpg.program", "diff.external", "core.sshCommand"):
        git(app, "config", key, script)
    git(app, "config", "log.showSignature", "true")
    monkeypatch.setenv("GIT_DIR", str(home / "another"))
    before = tree_hash(home)
    assert subjects() == ["Work"]
    assert tree_hash(home) == before


def test_an_excluded_agents_commit_earns_nothing_either(app):
    configure('[sources.codex]\nexclude_originators = ["bot"]')
    rollout(turn("09:00", "09:01"), cwd=app)
    rollout(turn("09:30", "09:50"), cwd=app, originator="bot")
    commit(app, "09:40", "By the bot")
    assert (subjects(), minutes()) == (["By the bot"], {"app": 6})


MAILMAPS = {
    "to yours": "Dev <dev@example.com> <7+dev@noreply.example.com>",
    "with yours to a third": "<a@example.com> <7+dev@noreply.example.com>\n<a@example.com> <dev@example.com>",
}


@pytest.mark.parametrize("mailmap", MAILMAPS.values(), ids=list(MAILMAPS))
def test_an_address_that_mailmap_joins(app, mailmap):
    under_roots()
    write(app / ".mailmap", [mailmap])
    commit(app, "09:05", "On the web", "--author", "Dev <7+dev@noreply.example.com>")
    commit(app, "09:06", "By another", "--author", "Other <other@example.com>")
    assert subjects() == ["On the web"]


def test_author_email_counts_beside_user_email(app):
    under_roots()
    commit(app, "09:00", "Before")
    git(app, "config", "author.email", "dev@work.example.com")
    commit(app, "09:05", "After")
    assert subjects() == ["Before", "After"]


@pytest.mark.parametrize("bare", ["shop/.bare", "shop.git"])
def test_a_worktree_of_a_bare_repository(app, home, bare):
    commit(app, "-9 09:00", "Base")
    git(home, "clone", "--bare", "-c", "user.email=dev@example.com", "-c", "user.name=Dev", app, home / bare)
    git(home / bare, "worktree", "add", tree := home / "shop/main", "main")
    commit(tree, "09:05", "In the worktree")
    rollout(turn("09:00"), cwd=tree)
    assert (subjects(), warnings()) == (["In the worktree"], [])


def test_detached_heads(app, home):
    under_roots()
    commit(app, "-9 09:00", "Base")
    git(app, "worktree", "add", "--detach", tree := home / ".codex/worktrees/ab12/app")
    commit(tree, "09:05", "In a worktree")
    git(app, "switch", "--detach")
    commit(app, "09:10", "In the main tree")
    assert subjects() == ["In a worktree", "In the main tree"]


@pytest.mark.parametrize(
    ("glob", "listed"),
    [
        ("~/src/app", True),
        ("~/src", True),
        ("~/s*/a??", True),
        ("~/src/**/app", True),
        ("~/src/app/part", True),
        ("~/src/**/other", False),
        ("~", False),
    ],
)
def test_a_rule_stands_for_a_root(app, glob, listed):
    (app / "part").mkdir()
    commit(app, "09:00", "By hand")
    configure(f'[[projects]]\nmatch = ["{glob}"]\nclient = "Acme"')
    assert bool(subjects()) == listed


def test_git_is_not_run_for_an_idle_repository(app, monkeypatch):
    configure('[[projects]]\nmatch = ["~/src/*"]\nclient = "Acme"')
    commit(app, "-30 09:00", "Long ago")
    git(app, "branch", "topic/one")
    for path in (app / ".git").rglob("*"):
        set_mtime(path, "-30 09:00")
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        assert (warnings(), warnings(day(-30))) == ([], ["git_program_missing"])
    made = git(app, "commit-tree", "-m", "On a nested branch", "HEAD^{tree}", at="09:00")
    git(app, "update-ref", "refs/heads/topic/one", made)
    assert subjects() == ["On a nested branch"]
