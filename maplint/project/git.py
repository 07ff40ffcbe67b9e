"""Asks git which files it tracks, without running any program that the repository's own configuration names."""

import os

from maplint.project import paths

_TIMEOUT = 20  # seconds: a configuration may include a pipe
_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    # A partial clone would fetch what it lacks, through a command of its own choice.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
# `ls-files` writes nothing and filters nothing, which leaves the file system monitor.
_LIST = ("--no-pager", "-c", "core.fsmonitor=", "--git-dir=.git", "--work-tree=.", "ls-files", "-z")


def tracked_files(top: str) -> list[str]:
    """Their sorted paths from the top of a repository. Raises `OSError` if git cannot tell."""
    # To look at the index also makes a replayed run depend on it.
    if os.path.isdir(folder := _git_folder(top)) and not os.path.exists(f"{folder}/index"):
        return []
    import subprocess

    # A relative folder on PATH would find a `git` in the repository.
    folders = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    try:
        done = subprocess.run(
            ["git", *_LIST],
            cwd=top,
            env={**_ENVIRONMENT, "PATH": folders},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT,
        )
    except FileNotFoundError:
        raise OSError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise OSError(f"git did not answer in {_TIMEOUT} s") from None
    if done.returncode:
        raise OSError(os.fsdecode(done.stderr).strip().partition("\n")[0] or "git failed")
    return sorted(os.fsdecode(done.stdout).split("\0")[:-1])


def _git_folder(top: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that names it."""
    if os.path.isdir(folder := f"{top}/.git"):
        return folder
    return os.path.join(top, os.fsdecode(paths.read(folder)).removeprefix("gitdir: ").rstrip("\r\n"))
