"""Times a hook's run on one file beside clang-tidy's: python benchmarks/hook.py [FILE [FLAG...]].

A hook sees a file that has just changed, so each run of maplint starts with an empty cache. Times are by the clock.
"""

import sys
import tempfile
from pathlib import Path

from measure import maplint, measure, tool, typical

SMALL = """\
#include <stdio.h>
#include <stdlib.h>

void brighten(float *image, int width, int height) {
    for (int x = 0; x < width; x++)
        for (int y = 0; y < height; y++)
            image[y * width + x] += 1;
}
"""
REPEATS = 15
# clang-tidy has no checks of its own accord, so these are the ones that a C project would turn on.
CHECKS = "--checks=clang-analyzer-*,bugprone-*,performance-*"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "small.c").write_text(SMALL)
        name, *flags = sys.argv[1:] or ["small.c"]
        folder = Path.cwd() if sys.argv[1:] else Path(scratch)
        tidy = [tool("clang-tidy"), CHECKS, name, "--", *flags]
        hook = ["check", "--force-exclude", name, "--", *flags]
        pairs = [(measure(tidy, folder), maplint(hook, folder, Path(scratch, str(n)))) for n in range(REPEATS)]
    peer, own = map(typical, zip(*pairs, strict=True))
    if peer.status:
        sys.exit(f"clang-tidy cannot compile {name}")
    for label, usage in (("clang-tidy", peer), ("maplint", own)):
        print(f"{label:<12}{usage.wall * 1000:6.0f} ms{peer.wall / usage.wall:7.2f}x{usage.megabytes:7.0f} MB")


if __name__ == "__main__":
    main()
