"""The set-ups under editors/, in the editors and tools that they are for."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from server.sources import COLUMNS, KERNEL

EDITORS = Path(__file__).parents[2] / "editors"
CLANGD = next(filter(shutil.which, (f"clangd-{number}" for number in range(30, 13, -1))), "clangd")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def run(*command, cwd, **variables):
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": search_path, **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def neovim(script, folder, **variables):
    (folder / "maplint.toml").touch()
    set_up = f"lua vim.opt.runtimepath:append({json.dumps(str(EDITORS / 'neovim'))})"
    command = ["nvim", "--clean", "--headless", "-n", "--cmd", set_up, "-l", Path(__file__).with_name(script)]
    return json.loads(run(*command, cwd=folder, XDG_STATE_HOME=str(folder), **variables))


@needs("nvim")
def test_neovim(tmp_path):
    (tmp_path / "my file.c").write_text(COLUMNS)
    (tmp_path / "k.cl").write_text(KERNEL)
    seen = neovim("session.lua", tmp_path)
    assert "bank-conflict" in seen.pop("kernel")
    assert seen == {
        "code": "loop-interchange",
        "marked": "for (int y = 0; y < height; y++)",
        "hints": ["stride width"],
        "fixed": ["    for (int y = 0; y < height; y++)", "        /* 😀 é */ for (int x = 0; x < width; x++)"],
        "filetype": "opencl",
    }


@needs("nvim")
@needs(CLANGD)
def test_neovim_with_clangd_beside_it(tmp_path):
    (tmp_path / "a.c").write_text(COLUMNS)
    seen = neovim("beside_clangd.lua", tmp_path, CLANGD=CLANGD)
    assert "float *" in seen["hovers"]["clangd"]
    assert "is strided" in seen["hovers"]["maplint"]
    assert seen["fixed"] == [
        "    for (int y = 0; y < height; y++)",
        "        /* 😀 é */ for (int x = 0; x < width; x++)",
    ]


@needs("npm")
def test_the_extension_passes_its_tests_and_packs(tmp_path):
    folder = tmp_path / "vscode"
    shutil.copytree(EDITORS / "vscode", folder, ignore=shutil.ignore_patterns("node_modules", "dist", "*.vsix"))
    run("npm", "test", cwd=folder)
    run("npm", "install", "--no-audit", "--prefer-offline", cwd=folder)
    run("npm", "run", "package", cwd=folder)
    with zipfile.ZipFile(folder / "maplint.vsix") as package:
        manifest = json.loads(package.read("extension/package.json"))
        contributed = manifest["contributes"]
        files = manifest["main"], contributed["languages"][0]["configuration"], contributed["grammars"][0]["path"]
        assert {f"extension/{name}" for name in files} <= set(package.namelist())
        assert b'require("vscode-languageclient' not in package.read(f"extension/{manifest['main']}")
