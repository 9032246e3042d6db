"""A copy of the library, for the tests that follow a recipe for extending it."""

import os
import shutil

from support.run import ROOT


def copy_package(folder):
    return shutil.copytree(ROOT / "internal/worklog", folder / "copy/worklog")


def environment(package):
    """Return the variables under which a process imports this copy."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(package.parent), str(ROOT / "cmd")])}


def insert(path, line, after):
    text = path.read_text()
    assert text.count(after) == 1
    path.write_text(text.replace(after, after + line))
