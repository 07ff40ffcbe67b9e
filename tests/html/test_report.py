"""The HTML report, as Chromium and Firefox show it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

COMMAND = str(Path(sys.executable).with_name("maplint"))
PROJECT = Path(__file__).with_name("project")
WIDTHS = (390, 800, 1280)

# The ends of its dependence are further apart than any window is high.
TALL = "void tall(float *a, float *restrict b, int n) {\n  for (int i = 1; i < n; i++) {\n    b[i] = a[i - 1];\n"
TALL += "    // ...\n" * 90 + "    a[i] = b[i] * 2;\n  }\n}\n"
MARKUP = "</script><img src=x> <!-- <script> $data &lt;"
ODD_NAME = "-<b>#1 ?%.c"
COLUMNS = (
    "void g(float *a, int n) {\r\n for (int x = 0; x < n; x++)\r\n  for (int y = 0; y < n; y++) a[y * n + x]++;\r\n}"
)


def maplint(folder, *words):
    return subprocess.run([COMMAND, *words, "--no-cache", "--jobs=1"], cwd=folder, capture_output=True).stdout


def make_report(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    (folder / "report.html").write_bytes(maplint(folder, "report", "--format=html", *options))
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return shutil.copytree(PROJECT, tmp_path_factory.mktemp("html") / "project")


@pytest.fixture(scope="session")
def report(project):
    return make_report(project, {"tall.c": TALL}, "-D", "NAME=a b")


@pytest.fixture(scope="session")
def odd_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("odd")


@pytest.fixture(scope="session")
def odd_report(odd_folder):
    """Of a file with markup, a byte that is not UTF-8, CRLF and no last line end; and of a long one."""
    text = f'void f(char *a) {{ // {MARKUP} \u202e\nfor (int i = 0; i < 9; i++) a[i] = "{MARKUP}"[i]; }}' + "\n" * 40
    many = "".join(f"void f{n}(void) {{\n  for (;;) {{}}\n}}\n" for n in range(100))
    return make_report(odd_folder, {ODD_NAME: text.encode() + b"// \xff\n" + COLUMNS.encode(), "many.c": many})


@pytest.fixture(scope="session")
def measured_report(tmp_path_factory):
    bodies = {"cold": "a[i] += 1", "hot": "a[i] += 1", "total": "s += a[i]"}
    text = "".join(
        f"float {name}(float *a, int n, float s) {{\n  for (int i = 0; i < n; i++)\n    {body};\n  return s; }}\n"
        for name, body in bodies.items()
    )
    profile = "SF:a.c\nDA:3,10\nDA:7,740\nDA:11,250\nend_of_record\n"
    remarks = (
        "a.c:6:21: optimized: loop vectorized using 32 byte vectors\n"
        "a.c:10:21: missed: couldn't vectorize loop\na.c:11:7: missed: not vectorized: unsupported use in stmt.\n"
    )
    files = {"a.c": text, "a.info": profile, "vec.txt": remarks}
    return make_report(tmp_path_factory.mktemp("measured"), files, "--profile=a.info", "--remarks=vec.txt")


@pytest.fixture(scope="session")
def empty_report(tmp_path_factory):
    return make_report(tmp_path_factory.mktemp("empty"), {"a.c": "int x;\n"})


def names(page):
    return page.texts("#rows .name")


def chosen(page):
    assert page.texts("#rows [aria-selected=true] .name") == page.texts("#details h2 .name")
    return page.text("#details h2 .name")


def choose(page, name):
    page.filter(name)
    page.click("#rows .name", name)
    assert chosen(page) == name


def every_row(page):
    """The texts of the cells of each row that passes the filter, in a window that is high enough for all."""
    page.run("one('#sites').style.maxHeight = 'none'")
    return page.value("all('#rows > *').map((row) => all('span:not(.bar)', row).map((each) => each.textContent))")


@cache  # each browser gives the same command
def run_command(command, original):
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copy(original, folder))
        maplint(folder, *shlex.split(command)[1:])
        return copy.read_bytes()


def apply_patch(patch, folder, tmp_path, name):
    shutil.copy(folder / name, tmp_path / name)
    subprocess.run(["git", "apply", "-"], input=patch, cwd=tmp_path, check=True, capture_output=True)
    return (tmp_path / name).read_bytes()


def test_a_fix_is_shown_and_its_diff_and_its_command_do_the_same(page, report, project, tmp_path):
    page.open(report)
    choose(page, "transpose")
    assert page.texts(".finding .diff .removed") == ["    __local float tile[32][32];"]
    assert page.texts(".finding .diff .added") == ["    __local float tile[32][32 + 1];"]
    assert "local memory to spare" in page.text(".fix li")
    page.click(".action", "Copy diff")
    patched = apply_patch(page.clipboard().encode(), project, tmp_path, "kernels.cl")
    page.click(".action", "Copy command")
    command = page.clipboard()
    assert command == "maplint check --select=bank-conflict --fix --unsafe-fixes '--define=NAME=a b' kernels.cl"
    assert run_command(command, project / "kernels.cl") == patched != (project / "kernels.cl").read_bytes()


def test_a_finding_about_several_variables_shows_the_fix_of_each(page, report):
    page.open(f"{report}#totals.c:4")
    assert len(page.texts(".finding")) == 1
    assert sorted(line.split(" ", 4)[-1] for line in page.texts(".diff .added")) == [
        "private(last)",
        "reduction(+ : sum)",
    ]


def test_source_text_stays_text_and_its_patch_keeps_each_byte(page, odd_report, odd_folder, tmp_path):
    page.open(odd_report)
    assert page.texts(".action") == ["Save diff", "Copy command"]
    patched = apply_patch(
        b64decode(page.value("one('a.action').href").partition(",")[2]), odd_folder, tmp_path, ODD_NAME
    )
    assert run_command(page.text(".command"), odd_folder / ODD_NAME) == patched != (odd_folder / ODD_NAME).read_bytes()
    choose(page, "f.1")
    page.reload()
    assert page.text(".line").endswith(f"// {MARKUP} \ufffd\n")
    assert page.text("#rows .path") == f"{ODD_NAME}:2"
    assert page.texts("img, b, #notice:not([hidden])") == []


def test_the_hottest_loops_come_first(page, measured_report):
    page.open(measured_report)
    assert names(page) == ["hot.1", "total.1", "cold.1"]
    assert page.texts("#rows .of-share") == ["74%", "25%", "1.0%"]
    assert page.texts("#rows .of-compiler") == ["vectorized", "scalar", ""]
    assert "nothing to improve" in page.text(".standing")
    page.press("ArrowDown")
    gain = re.search(r"estimated gain: ([\d.]+)x", page.text(".finding"))[1]
    assert page.text("[aria-selected=true] .of-gain") == f"{gain}\N{MULTIPLICATION SIGN}"
    assert "left it scalar: unsupported use in stmt" in page.text(".standing")


@pytest.fixture(scope="session")
def checked(report, project):
    return json.loads(maplint(project, "check", "--format=json"))


def test_the_counts_are_filters_and_add_up(page, report, checked):
    page.open(report)
    coverage, levels = checked["coverage"], Counter(each["severity"] for each in checked["findings"])
    assert (coverage["loops_unread"], coverage["kernels_unread"]) == (2, 0)
    counts = {f"{level}s": levels[level] for level in ("error", "warning", "note")}
    for noun, count in counts.items():
        page.click("#totals button", f"{count} {noun[:-1]}")
        cells = [re.findall(rf"^(\d+) {noun}?$", "\n".join(row), re.MULTILINE) for row in every_row(page)]
        assert sum(int(each) for (each,) in cells) == count
    page.click("#totals button", f"{coverage['loops'] - 2} loops read")
    assert len(every_row(page)) == coverage["loops"] - 2
    page.click("#totals button", f"{coverage['kernels']} kernels")
    assert len(set(names(page))) == coverage["kernels"]
    page.click("#totals button", "2 loops unread")
    assert names(page) == ["broken"]
    assert "does not compile: expected expression" in page.text("#details")
    page.click("#totals button", "2 loops unread")
    assert len(names(page)) > coverage["loops"]


def test_the_filter_finds_what_the_table_shows(page, report):
    page.open(report)
    rows = every_row(page)
    assert page.value("unfoundTexts()") == []
    assert {"RAW proven", "may diverge", "1 warning"} <= {cell for row in rows for cell in row}
    for words, expected in {
        "WAR proven": ["ahead.1"],
        "LOOPS.C interchange": ["brighten.2"],
        "may diverge": ["transpose", "phases", "odd"],
        "data-race": ["count"],
        "nowhere": [],
    }.items():
        page.filter(words)
        assert sorted(names(page)) == sorted(expected)
    assert page.text("#nothing:not([hidden])") == "Nothing matches."
    page.filter("WAR")
    assert all("WAR" in title for title in page.value("all('#rows .of-dependences').map((each) => each.title)"))


def test_each_picture_agrees_with_its_message(page, report):
    page.open(f"{report}#?show=kernels")
    pictures = page.value("sweep(pictures)")
    for each in pictures:
        if banks := re.search(r"(\d+) work-items conflict", each["message"]):
            assert each["deepest"] == int(banks[1])
            assert f"{banks[1]} work-items queue" in each["caption"]
        else:
            lanes, needed = re.search(r"(\d+) work-items need (?:up to )?(\d+) transactions", each["message"]).groups()
            assert (len(each["lanes"]), each["strips"]) == (int(lanes), int(needed))
            assert f"{lanes} work-items touch {needed} transactions" in each["caption"]

    def of(access):
        return next(each for each in pictures if access in each["message"])

    assert (of("pairs[")["deepest"], sorted(of("pairs[")["lanes"])) == (2, list(range(8)))
    assert of("out[64 * x]")["lanes"] == list(range(1, 32, 2))
    assert of("t[s * x]")["lanes"][:4] == [0, 8, 16, 24]
    assert of("in[64 * x]")["strips"] == 64  # with the access beside it
    assert of("tile[")["deepest"] == 32
    choose(page, "phases")
    page.click(".accesses tr", "wide[")
    assert page.texts("tr.chosen + tr .box")[:4] == ["12", "13", "14", "15"]
    assert "4 work-items queue" in page.text("tr.chosen + tr figcaption")


def test_an_access_leads_to_its_source_and_its_picture(page, report):
    page.open(report)
    choose(page, "fade.1")
    assert "set-up +" in page.text("#details dl")
    page.click(".accesses tr", "b[4 * i]")
    assert page.value("marked()") == [["helper.h:1", "b[4 * i]"]]
    assert "touch 4 cache lines of 64 bytes, and use 25%" in page.text("tr.chosen + tr figcaption")
    assert page.texts("figure .box") == [str(each) for each in range(16)]


def test_kernels_in_strings_and_in_variants(page, report):
    page.open(report)
    choose(page, "quoted")
    assert page.value("marked()") == [["host.c:3", "out[32 * get_global_id(0)]"]]
    page.filter("tuned")
    assert page.texts("#rows .variant") == ["STEP=32", "STEP=1"]
    assert page.texts("#rows .of-findings .warning") == ["1 warning"]
    assert "-DSTEP=32" in page.text(".finding")


@pytest.mark.parametrize("width", WIDTHS)
def test_whatever_is_chosen_comes_into_view(page, report, width):
    page.open(report if width == 390 else f"{report}#?show=findings", width)
    assert page.value("sweep(lostPlaces)") == []
    page.open(f"{report}#?filter=relay", width)
    page.click("#rows .name")
    page.click(".dependences tr", "RAW proven")
    assert page.value("marked()") == [["loops.c:26", "a[i]"], ["helper.h:2", "a[i - 1]"]]
    page.run("all('.code').forEach((each) => (each.scrollTop = 9999))")
    page.click(".dependences tr", "RAW proven")
    assert len(page.value("marked()")) == 2
    if width == 390:
        page.travel("history.back()")
        assert page.value("isInView(one('#rows .name')) && !marked().length")
        page.click("#rows .name")
        page.click("#back")
    page.click("#rows .name")
    assert page.value("one('#details').scrollTop") == 0
    assert page.value("isInView(one('#details h2 .name')) && marked().length")


def test_a_dependence_is_drawn_from_its_source_to_its_sink(page, report):
    page.open(report)
    choose(page, "echo.1")
    assert page.value("one('.line .badge').dataset.text") == "RAW, distance 2"
    for shape, line in (("circle", "tail[i] ="), ("path:not(.shaft)", "tail[i - 2]")):
        end = page.value(f"one('.arrow {shape}').getBoundingClientRect()")
        marked = page.value(f"all('.end', one('.line', '{line}')).map((each) => each.getBoundingClientRect())")
        assert marked[0]["left"] < end["x"] < marked[-1]["right"]
        assert abs(end["y"] - marked[0]["y"]) < 20


def test_keys_choose_and_tabbing_does_not(page, report):
    page.open(report)
    page.press("/", *"echo", "Enter", "Enter")
    before = page.value("marked()")
    for _ in range(12):
        page.press("Tab")
        assert (page.value("marked()"), page.texts("tr.chosen")) == (before, [])
        if page.value("document.activeElement.matches('.accesses tr')"):
            break
    page.press("ArrowDown")
    assert page.value("marked()") == [["loops.c:17", "wet[i]"]]
    page.press("Escape")
    assert page.value("document.activeElement.id") == "sites"


def test_the_address_holds_the_row_the_filter_and_the_order(page, report):
    def state():
        return chosen(page), page.value("one('#filter').value"), page.text("[aria-sort]"), names(page)

    page.open(report)
    states = [state()]
    for step in (
        lambda: page.filter("twice"),
        lambda: page.click("#headings button", "Site"),
        lambda: page.click("#headings button", "Site"),
        lambda: page.click("#rows .name", "twice.1"),
        lambda: page.click("#rows .name", "twice.2"),  # from the same macro
    ):
        step()
        states.append(state())
    assert states[-1] == ("twice.2", "twice", "Site", ["twice.2", "twice.1"])
    address = page.value("location.href")
    for earlier in reversed(states[:-1]):
        page.travel("history.back()")
        assert state() == earlier
    page.travel("history.go(4)")
    assert state() == states[4]
    page.reload()
    assert state() == states[4]
    page.open(address)
    assert state() == states[5]
    for fragment in ("gone.c:1:1", "%E0", "?order=size"):
        page.travel(f"location.hash = '{fragment}'")
        assert f"matches {fragment.lstrip('?')} in the address" in page.text("#notice:not([hidden])")
    page.travel("location.hash = 'loops.c:10'")
    assert (chosen(page), page.texts("#notice:not([hidden])")) == ("fade.1", [])


def test_copied_source_is_the_source_alone(page, report):
    page.open(report)
    choose(page, "echo.1")
    source = (PROJECT / "loops.c").read_text("utf-8")
    page.click(".line", "wet[i] *= 2")
    page.run("getSelection().setBaseAndExtent(one('.line', 'tail[i - 2]'), 0, one('.line', 'tail[i] ='), 1)")
    page.press("Control+c")
    assert page.clipboard() == "\n".join(source.split("\n")[16:20])
    choose(page, "tall.1")
    page.click(".line", "a[i - 1]")
    page.press("Control+a", "Control+c")
    assert page.clipboard().rstrip() == TALL.rstrip()


def test_text_has_contrast_in_both_themes(page, report):
    page.open(f"{report}#?show=fixable")
    backgrounds = set()
    for _ in range(2):
        page.click("#theme")
        backgrounds.add(page.value("getComputedStyle(document.body).backgroundColor"))
        assert set(page.value("sweep(faintTexts)")) == set()
    assert len(backgrounds) == 2


def test_only_what_is_in_view_is_built(page, odd_report):
    page.open(f"{odd_report}#?order=place")
    page.press("End")
    assert chosen(page) == "f99.1"
    assert page.value("isInView(one('[aria-selected=true] .name'))")
    assert page.value("marked()") == [["many.c:299", "for (;;)"]]
    assert len(page.texts("#rows > *, .line")) < 150


def test_an_empty_project(page, empty_report):
    page.open(empty_report)
    assert page.text("#nothing:not([hidden])") == "No loop or kernel was found."
