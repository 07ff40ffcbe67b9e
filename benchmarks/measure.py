"""What the benchmarks share: running a command for its CPU time and peak memory."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

MAPLINT = str(Path(sys.executable).with_name("maplint"))


class Usage(NamedTuple):
    cpu: float  # seconds, of the process and its children
    wall: float
    megabytes: float  # the peak of the biggest process
    status: int


def measure(command: Sequence[str], folder: Path, cache: Path | None = None) -> Usage:
    environment = os.environ | ({"MAPLINT_CACHE_DIR": str(cache)} if cache else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes, process.returncode)


def maplint(arguments: Sequence[str], folder: Path, cache: Path | None = None) -> Usage:
    """A run that stops early would look fast, so status 2 ends the benchmark."""
    usage = measure([MAPLINT, *arguments], folder, cache)
    if usage.status not in (0, 1):
        sys.exit(f"`maplint {' '.join(arguments)[:200]}` gave status {usage.status} in {folder}")
    return usage


def typical(usages: Iterable[Usage]) -> Usage:
    cpu, wall, megabytes, status = zip(*usages, strict=True)
    return Usage(median(cpu), median(wall), max(megabytes), max(status))


def tool(name: str) -> str:
    """The newest version of an LLVM tool on the path."""
    found = next(filter(None, map(shutil.which, [*(f"{name}-{version}" for version in range(30, 17, -1)), name])), None)
    return found or sys.exit(f"{name} is not installed")
