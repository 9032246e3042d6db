"""A walk warns only of what it would have looked into."""

from support.history import configure
from support.run import ON_D, cli, unprivileged


def test_a_forbidden_link_beyond_the_depth_is_no_warning(home):
    configure('[sources.git]\nroots = ["~/src"]')
    (deepest := home / "src/a/b/c/d").mkdir(parents=True)
    (locked := home / "locked").mkdir(mode=0)
    (deepest / "data").symlink_to(locked / "data")
    try:
        assert "git_file_skipped" not in cli("report", *ON_D, **unprivileged()).stderr
        (deepest / "data").rename(deepest.parent / "data")
        assert "git_file_skipped" in cli("report", *ON_D, **unprivileged()).stderr
    finally:
        locked.chmod(0o700)
