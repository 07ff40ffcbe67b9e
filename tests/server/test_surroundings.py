"""The findings follow headers, settings and the compile database."""

import json
import subprocess

from server.conftest import COMMAND
from server.sources import PREFIX_SUM, STEPPED, codes

RECURRENCE = ["loop-carried-dependence"]


def test_a_header_saved_or_not(start, root):
    (root / "step.h").write_text("#define STEP 1\n")
    client = start()
    client.open("a.c", STEPPED)
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    client.open("step.h", "#define STEP 0\n")
    assert client.diagnostics("a.c") == []
    client.close("step.h")
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    (root / "step.h").write_text("#define STEP (0)\n")
    assert client.diagnostics("a.c") == []


def test_a_header_that_changes_during_the_first_analysis(start, root):
    (root / "step.h").write_text("#define STEP 1\n")
    client = start()
    client.open("a.c", STEPPED)
    client.open("step.h", "#define STEP 1\n")
    client.change("step.h", "#define STEP 0\n")
    assert client.ask("diagnostic", "a.c")["items"] == []


def test_a_header_that_appears(start, root):
    client = start()
    client.open("a.c", STEPPED)
    assert codes(client.diagnostics("a.c")) != RECURRENCE
    (root / "step.h").write_text("#define STEP 1\n")
    assert codes(client.diagnostics("a.c")) == RECURRENCE


def test_a_header_is_read_through_a_file_that_includes_it(start, root):
    header = STEPPED.replace('#include "step.h"', "static")
    (root / "a.c").write_text('#define STEP 1\n#include "shift.h"\n')
    (root / "shift.h").write_text(header)
    client = start()
    client.open("shift.h", header)
    assert codes(client.diagnostics("shift.h")) == RECURRENCE
    assert len(client.ask("codeLens", "shift.h")) == 1
    client.open("a.c", '#define STEP 0\n#include "shift.h"\n')
    assert client.diagnostics("shift.h") == []


def test_what_a_kernel_leads_to_in_a_header_is_shown_there(start, root):
    (root / "sync.h").write_text("void meet(int id) { if (id < 5) barrier(CLK_LOCAL_MEM_FENCE); }\n")
    client = start()
    client.open("k.cl", '#include "sync.h"\n__kernel void k(void) { meet(get_local_id(0)); }\n')
    assert codes(client.diagnostics("sync.h")) == ["divergent-barrier"]
    client.close("k.cl")
    assert client.diagnostics("sync.h") == []


def test_a_header_that_is_only_asked_for(start, root):
    (root / "step.h").write_text('#if __has_include("opt/on.h")\n#define STEP 1\n#else\n#define STEP 0\n#endif\n')
    (root / "opt").mkdir()
    client = start()
    client.open("a.c", STEPPED)
    assert client.diagnostics("a.c") == []
    (root / "opt/on.h").touch()
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    (root / "opt/on.h").unlink()
    assert client.diagnostics("a.c") == []
    client.open("opt/on.h", "")
    assert codes(client.diagnostics("a.c")) == RECURRENCE


def test_each_entry_is_analysed_and_a_response_file_is_watched(start, root):
    entries = [
        {"directory": str(root), "file": "a.c", "command": f"cc {each}"} for each in ("-DSTEP=0", "-DSTEP=0 @more")
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries))
    source = STEPPED.replace('#include "step.h"', "")
    client = start()
    client.open("a.c", source)
    assert client.diagnostics("a.c") == []
    assert "@more" in client.told("window/showMessage")["message"]
    (root / "more").write_text("-USTEP -DSTEP=1")
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    client.change("a.c", "\n" + source)
    assert [each["range"]["start"]["line"] for each in client.diagnostics("a.c")] == [4]
    assert len(client.ask("codeLens", "a.c")) == 1


def test_the_compile_database(start, root):
    def build(step):
        entry = {"directory": str(root), "file": "a.c", "command": f"cc -DSTEP={step} -c a.c"}
        (root / "build/compile_commands.json").write_text(json.dumps([entry]))

    (root / "build").mkdir()
    build(1)
    client = start()
    client.open("a.c", STEPPED.partition("\n")[2])
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    build("0u")
    assert client.diagnostics("a.c") == []
    (root / "build/compile_commands.json").write_text("[")
    assert "compile_commands.json" in client.told("window/showMessage")["message"]


def test_settings_and_bad_ones(start, root):
    (root / "maplint.toml").write_text('cpu = "z80"\nignore = ["loop-carried-dependence"]')
    client = start()
    client.open("a.c", PREFIX_SUM)
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    assert "z80" in client.told("window/showMessage")["message"]
    client.change("a.c", PREFIX_SUM + "\n")
    client.diagnostics("a.c")

    (root / "maplint.toml").write_text('[severity]\nloop-carried-dependence = "error"')
    assert [each["severity"] for each in client.diagnostics("a.c")] == [1]
    client.notify("workspace/didChangeConfiguration", settings={"maplint": {"exclude": ["a.c"]}})
    assert client.diagnostics("a.c") == []
    assert sum(each.get("method") == "window/showMessage" for each in client.log) == 1

    client.notify("workspace/didChangeConfiguration", settings={"maplint": {"devise": "nvidia"}})
    assert codes(client.diagnostics("a.c")) == RECURRENCE
    assert "did you mean 'device'" in client.told("window/showMessage")["message"]


def test_the_baseline(start, root):
    (root / "a.c").write_text(PREFIX_SUM)
    subprocess.run([COMMAND, "--no-cache", "--write-baseline=known.json"], cwd=root, check=True, capture_output=True)
    (root / "maplint.toml").write_text('baseline = "known.json"')
    client = start()
    client.open("a.c", PREFIX_SUM)
    assert client.diagnostics("a.c") == []
    (root / "known.json").write_text('{"version": 1, "findings": []}')
    assert codes(client.diagnostics("a.c")) == RECURRENCE


def test_the_settings_are_asked_for_before_the_first_analysis_and_after_a_change(start):
    client = start(capabilities={"workspace": {"configuration": True}}, options={"select": ["float-reduction"]})
    client.answers["workspace/configuration"] = [{"severity": {"loop-carried-dependence": "error"}}]
    client.open("a.c", PREFIX_SUM)
    assert [each["severity"] for each in client.diagnostics("a.c")] == [1]
    assert client.told("workspace/configuration") == {"items": [{"section": "maplint"}]}
    for answer, expected in (({"device": "amd-rdna"}, RECURRENCE), (None, [])):
        client.answers["workspace/configuration"] = [answer]
        client.notify("workspace/didChangeConfiguration", settings=None)
        assert codes(client.diagnostics("a.c")) == expected
