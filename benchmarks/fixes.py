"""Times the programs in `fixes/` before and after `maplint --fix`, under gcc and clang at -O3.

    python benchmarks/fixes.py [--runs N] [PROGRAM...]

The status is 1 if a fix changes the result of a program, or makes it slower.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import maplint, tool

PROGRAMS = Path(__file__).with_name("fixes")


def build(compiler: str, source: Path) -> Path:
    subprocess.run([compiler, "-O3", source, "-o", source.with_suffix("")], check=True)
    return source.with_suffix("")


def best(programs: list[Path], runs: int) -> tuple[list[float], bool]:
    """The least seconds of each, and whether all gave one result. They take turns, so that they share any noise."""
    rounds = [[subprocess.check_output(program).split() for program in programs] for _ in range(runs)]
    seconds = [min(float(output[0]) for output in outputs) for outputs in zip(*rounds, strict=True)]
    return seconds, len({output[1] for outputs in rounds for output in outputs}) == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", default=sorted(path.stem for path in PROGRAMS.glob("*.c")))
    parser.add_argument("--runs", type=int, default=3)
    options, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        fixed = shutil.copytree(PROGRAMS, Path(scratch, "after"))
        folders = shutil.copytree(PROGRAMS, Path(scratch, "before")), fixed
        maplint(["--fix", "--no-cache"], fixed)
        print("| program | compiler | before, s | after, s | speed-up | same bits |\n|---|---|---|---|---|---|")
        for name in options.programs:
            sources = [folder / f"{name}.c" for folder in folders]
            if sources[0].read_bytes() == sources[1].read_bytes():
                print(f"| {name} | | | | left as it is | |")
                continue
            for compiler in ("gcc", tool("clang")):
                (before, after), same = best([build(compiler, source) for source in sources], options.runs)
                failed |= not same or after > before
                figures = f"{before:.3f} | {after:.3f} | {before / after:.1f}x"
                print(f"| {name} | {Path(compiler).name} | {figures} | {'yes' if same else 'NO'} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
