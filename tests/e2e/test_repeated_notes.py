"""A note on copies of one loop is said once."""

import json

import wants

LOOP = "    for (int i = 0; i < n; i++)\n        sum += x[i];\n    x += apart(sum);\n"


def test_copies_in_one_function_share_a_note(tmp_path):
    functions = (f"void {name}(const float *x, int n) {{\n    float sum = 0;\n{LOOP * 2}}}\n" for name in "fg")
    (tmp_path / "sums.c").write_text("int apart(float);\n" + "".join(functions))
    findings = json.loads(wants.maplint("--format", "json", "--no-cache", cwd=tmp_path))["findings"]
    assert [[part["line"] for part in each["parts"]] for each in findings] == [[5, 8], [14, 17]]
