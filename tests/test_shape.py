"""The rules of the code's shape that import-linter and ruff cannot check."""

import ast
import re

from support.run import ROOT
from worklog.model import catalog

PACKAGE = ROOT / "internal/worklog"
TREES = {
    path: ast.parse(path.read_text()) for path in [*PACKAGE.rglob("*.py"), *(ROOT / "cmd").rglob("*.py")]
}


def nodes(kind, but=()):
    for path, tree in TREES.items():
        if not any(path.is_relative_to(PACKAGE / place) for place in but):
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def where(path, node):
    return f"{path.relative_to(ROOT)}:{node.lineno}"


def test_shared_code_knows_no_agent_by_name():
    names = re.compile(
        rf"(?i)(?<![a-z])(?:{'|'.join(name.split('-')[0] for name in catalog.AGENTS)})(?![a-z])"
    )
    # Housekeeping knows of Copilot as a reviewer that commits' subjects name, and an old format lacks one of Codex's marks.
    exempt = ("sources", "settings", "model/catalog.py", "results/housekeeping.py", "history/old_formats.py")
    strings = list(nodes(ast.Constant, but=exempt))
    assert len(strings) > 1000
    assert [where(path, node) for path, node in strings if names.search(str(node.value))] == []


def test_no_field_of_a_record_is_any():
    """The public `Event.meta` is JSON, and keeps the type that it was released with."""
    fields = [
        (path, field)
        for path, record in nodes(ast.ClassDef, but=("api.py",))
        for field in record.body
        if isinstance(field, ast.AnnAssign)
    ]
    assert len(fields) > 100
    assert [where(path, field) for path, field in fields if re.search(r"\bAny\b", ast.unparse(field))] == []


def test_only_json_has_meta():
    assert [
        where(path, node) for path, node in nodes(ast.Attribute, but=("sources",)) if node.attr == "meta"
    ] == []


def test_only_the_gate_and_the_ledger_mask():
    files = {path for path, node in nodes(ast.Name, but=("masking",)) if node.id == "Masker"}
    holders = {path.parent.name if path.parent.name in ("history", "cache") else path.name for path in files}
    # The entry point masks error messages, which may come before any settings.
    # The cache only asks whether masking would change a text.
    assert holders == {"gate.py", "history", "main.py", "cache"}


def test_the_machines_clock_is_only_a_default():
    calls = [
        path.name for path, call in nodes(ast.Call) if re.search(r"\b(now|today)$", ast.unparse(call.func))
    ]
    assert sorted(calls) == ["clock.py", "ranges.py"]
