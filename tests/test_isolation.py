import os
from pathlib import Path

import pytest

from support.run import ROOT, cli_json


def test_the_home_is_scratch_and_no_variable_leads_out_of_it(home):
    assert Path.home() == home
    assert not [name for name in os.environ if name.startswith(("XDG_", "CODEX_", "CLAUDE_", "WORKLOG_"))]
    places = [place for source in cli_json("sources")["sources"] for place in source["places"]]
    assert places and all(Path(place).is_relative_to(home) for place in places)


def test_opening_real_history_fails_before_it_is_read(forbidden):
    with pytest.raises(pytest.fail.Exception):
        os.listdir(forbidden[0])


def test_the_sample_reads_none_of_the_users_history():
    sample = ROOT / "testdata/sample"
    sources = cli_json("sources", "--config", sample / "config.toml")["sources"]
    places = [place for source in sources for place in source["places"]]
    assert places and all(Path(place).is_relative_to(sample) for place in places)
