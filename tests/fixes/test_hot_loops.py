"""Hot loops as people write them, after all fixes. `MAPLINT_UPDATE=1` writes the `.fixed` file anew."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import wants

SOURCE = Path(__file__).with_name("hot") / "loops.c"
# The data are small integers, whose sums are exact in any order.
DRIVER = """
#include <stdio.h>
static double in[4000], other[4000], out[4000];
static void show(void) {
    unsigned hash = 0;
    for (int i = 0; i < 4000; i++)
        hash = hash * 31 + (unsigned)(long)out[i], out[i] = 0;
    printf("%u\\n", hash);
}
int main(void) {
    const int sizes[] = {0, 1, 2, 3, 5, 12, 37};
    for (int i = 0; i < 4000; i++)
        in[i] = i * 7 % 13, other[i] = i * 5 % 11;
    for (int at = 0; at < 49; at++) {
        int h = sizes[at / 7], w = sizes[at % 7];
        double *a[37], *b[37], *c[37];
        for (int i = 0; i < w; i++)
            a[i] = in + i * w, b[i] = other + i * w, c[i] = out + i * w;
        product_of_rows(w, c, a, b), show();
        product_by_macro(&(Matrix){w, out}, &(Matrix){h, in}, &(Matrix){w, other}, w), show();
        product_by_a_macro_that_is_no_element(w, out, in, other), show();
        CALLS
    }
}
"""


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    path = Path(shutil.copy(SOURCE, tmp_path_factory.mktemp("hot")))
    wants.maplint("--fix", "--unsafe-fixes", "--no-cache", cwd=path.parent)
    return path


def test_the_result_is_as_expected(fixed):
    assert fixed.read_text() == wants.snapshot(SOURCE, fixed.read_bytes())


@pytest.mark.needs("gcc")
def test_the_results_are_kept_at_any_size(fixed, tmp_path):
    names = re.findall(r"void (\w+)\(int h, int w,", SOURCE.read_text())
    driver = DRIVER.replace("CALLS", "".join(f"{name}(h, w, in, out), show();" for name in names))

    def run(source, level):
        command = ["gcc", level, "-fopenmp-simd", "-Wall", "-Werror", "-xc", "-", "-o", tmp_path / "program"]
        subprocess.run(command, input=source.read_text() + driver, text=True, check=True)
        return subprocess.run([tmp_path / "program"], capture_output=True, check=True).stdout

    assert run(fixed, "-O2") == run(SOURCE, "-O0")
