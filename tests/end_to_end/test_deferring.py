import subprocess
import sys

PROGRAM = """
import sys
from worklog_cli.deferring import defer

defer("importlib.metadata", "entry_points")
import importlib.metadata
from importlib.metadata import entry_points

print("email" in sys.modules)
print("worklog" in entry_points(group="console_scripts").names, importlib.metadata.version("typer")[:2])
"""


def test_a_deferred_module_is_loaded_only_when_used_and_then_works():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\nTrue 0.\n", "")
