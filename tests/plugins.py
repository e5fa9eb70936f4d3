"""Installs a test's classes as a real package would: by entry points in its metadata."""

import sys
from types import ModuleType


def install(monkeypatch, folder, group, **classes):
    module = ModuleType("installed_for_a_test")
    vars(module).update(classes)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    metadata = folder / "installed_for_a_test-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: installed_for_a_test\nVersion: 1\n")
    lines = [f"[{group}]", *(f"{name} = {module.__name__}:{name}" for name in classes)]
    (metadata / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(folder)
