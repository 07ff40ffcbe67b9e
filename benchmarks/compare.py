"""Times maplint beside clang on the same files and flags: python benchmarks/compare.py FOLDER [-- FLAGS].

C is compiled at -O3 with the vectorizer's remarks, and kernels for an AMD GPU. A file that clang rejects is left out
on both sides. Times are CPU seconds with one job; memory is the peak of the biggest process.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from measure import Usage, maplint, measure, tool, typical

PEERS = {
    ".c": "-O3 -march=x86-64-v3 -Rpass-analysis=loop-vectorize -c",
    ".cl": "-O3 -target amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -S",
}


def compare(folder: Path, suffix: str, flags: list[str], repeats: int) -> None:
    sources = sorted(str(path.relative_to(folder)) for path in folder.rglob(f"*{suffix}"))
    clang = [tool("clang"), *PEERS[suffix].split(), *flags, "-o", os.devnull]
    compiled = {name: usage for name in sources if (usage := measure([*clang, name], folder)).status == 0}
    if sources:
        print(f"\n{suffix}: clang compiles {len(compiled)} of {len(sources)} files")
    if not compiled:
        return
    cpu, wall, megabytes, _ = zip(*compiled.values(), strict=True)
    peer = Usage(sum(cpu), sum(wall), max(megabytes), 0)
    rest = ["--jobs", "1", *compiled, "--", *flags]
    with tempfile.TemporaryDirectory() as scratch:
        caches = [Path(scratch, str(number)) for number in range(repeats)]
        rows = {
            "clang": peer,
            "maplint, cold": typical(maplint(["check", *rest], folder, cache) for cache in caches),
            "maplint, nothing changed": typical(maplint(["check", *rest], folder, caches[0]) for _ in range(9)),
            "maplint report, cold": maplint(["report", "--format", "json", "--no-cache", *rest], folder),
        }
    for name, usage in rows.items():
        print(f"{name:<26}{usage.cpu:8.3f} s{peer.cpu / usage.cpu:8.1f}x{usage.megabytes:7.0f} MB")


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="cold runs of maplint; the median counts")
    options = parser.parse_args(words[:end])
    if not any(options.folder.rglob("*.c")) and not any(options.folder.rglob("*.cl")):
        parser.error(f"there is no .c or .cl file under {options.folder}")
    for suffix in PEERS:
        compare(options.folder, suffix, words[end + 1 :], options.repeats)


if __name__ == "__main__":
    main()
