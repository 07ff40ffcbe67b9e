import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = str(Path(sys.executable).with_name("maplint"))
ROOT_ONLY = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
# The start of a command to which file modes apply, even for root.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()


class Project:
    """A folder in which the installed command is run."""

    command = (COMMAND,)

    def __init__(self, home):
        self.root = home / "project"
        self.root.mkdir()
        self.cache = home / "cache"
        self.scratch = home / "scratch"
        self.scratch.mkdir()
        self.log = home / "log"
        self.env = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("MAPLINT", "NO_COLOR", "GIT_"))
            },
            "MAPLINT_CACHE_DIR": str(self.cache),
            "PROBE_LOG": str(self.log),
            "PYTHONPATH": str(Path(__file__).with_name("plugin")),
            "TMPDIR": str(self.scratch),
        }

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def database(self, *entries):
        """Each entry is a source, and its compiler with flags."""
        rows = [{"directory": str(self.root), "file": file, "command": f"{cc} -c {file}"} for file, cc in entries]
        self.write("compile_commands.json", json.dumps(rows))

    def start(self, *arguments, cwd=".", env=None, command=command, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        return subprocess.Popen([*command, *arguments], cwd=self.root / cwd, env=self.env | (env or {}), **pipes)

    def run(self, *arguments, stdin="", **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(stdin.encode(), timeout=120)
        assert b"Traceback" not in err or "MAPLINT_DEBUG" in options.get("env", {})
        return subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())

    def run_noting_imports(self, *arguments, env=None):
        done = self.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1", **(env or {})})
        return done, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--format=json", **options)
        assert (done.returncode in (0, 1), done.stderr) == (True, "")
        return json.loads(done.stdout)

    def findings(self, *arguments, select="probe-access,incomplete-analysis", **options):
        return self.json(*arguments, *([f"--select={select}"] if select else []), **options)["findings"]

    def places(self, *arguments, **options):
        return sorted(f"{each['path']}:{each['line']}" for each in self.findings(*arguments, **options))

    def git(self, *arguments, stdin=None):
        subprocess.run(["git", *arguments], cwd=self.root, env=self.env, input=stdin, check=True, capture_output=True)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
