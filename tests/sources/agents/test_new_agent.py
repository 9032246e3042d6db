"""Follows the recipe in docs/development.md, on a copy of the package."""

import shutil
import subprocess
import sys

from support.package import copy_package, environment, insert
from support.run import ROOT

ROW = '    AgentFacts(name="toy-agent", load="toy:Toy", parser="toy:ToyParser", variable="TOY_HOME", home=".toy"),\n'
SETTING = "    toy_agent: AgentSettings = Field(default_factory=AgentSettings.model_construct)\n"


def test_one_module_one_row_and_one_setting_pass_the_contract(tmp_path):
    package = copy_package(tmp_path)
    shutil.copy(ROOT / "tests/support/toy_agent.py", package / "sources/agents/toy.py")
    insert(package / "model/catalog.py", ROW, after="AGENTS = _by_name(\n")
    insert(package / "settings/sources.py", SETTING, after="class Sources(SettingsTable):\n")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "tests/sources/test_contract.py",
        "-k",
        "toy-agent",
        "-v",
        "-n0",
    ]
    command += ["-p", "no:cacheprovider", f"--basetemp={tmp_path / 'runs'}"]
    done = subprocess.run(command, cwd=ROOT, env=environment(package), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "test_a_notice_does_not_name_an_excluded_projects_folder[toy-agent] PASSED" in done.stdout
