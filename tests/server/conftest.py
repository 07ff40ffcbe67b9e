import os
import sys
from pathlib import Path

import pytest

from server.client import Client

COMMAND = str(Path(sys.executable).with_name("maplint"))


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "my project"
    (folder / ".git").mkdir(parents=True)
    return folder


@pytest.fixture
def start(root, tmp_path):
    """Starts the installed server. It must end cleanly, and write nothing to standard error."""
    clients = []
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAPLINT")}
    environment |= {"PYTHONPATH": str(Path(__file__).with_name("plugin")), "WITNESS": str(tmp_path / "analysed")}

    def start(**options):
        clients.append(Client([COMMAND, "server", "--stdio"], root, env=environment, stderr=errors, **options))
        return clients[-1]

    with open(tmp_path / "stderr", "wb") as errors:
        yield start
    assert all(client.end() == 0 for client in clients if client.process.poll() is None)
    assert (tmp_path / "stderr").read_text() == ""


@pytest.fixture
def analysed(tmp_path):
    """The functions that the rule `witness` has seen since the last call."""

    def take():
        log = tmp_path / "analysed"
        names = log.read_text().split()
        log.write_text("")
        return sorted(set(names))

    return take
