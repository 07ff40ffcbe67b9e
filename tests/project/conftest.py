import pytest

from maplint.project.options import Context
from maplint.project.settings import read_layer
from maplint.project.workspace import Workspace
from maplint.results import RuleInfo

RULES = {name: RuleInfo(name, "note", name != "shy-rule", "") for name in ("first-rule", "second-rule", "shy-rule")}


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Writes files into the working directory, and gives a workspace on them."""
    monkeypatch.chdir(tmp_path)

    def make(files, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        typed = {name.replace("_", "-"): value for name, value in options.items()}
        return Workspace(RULES, read_layer(typed, Context(str(tmp_path), RULES)))

    return make
