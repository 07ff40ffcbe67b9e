"""No finding about wrong code depends on a name that no standard fixes, or on unrelated code.

`MAPLINT_INVARIANCE_SEEDS=1-20` tries more seeds, and `MAPLINT_INVARIANCE_SOURCES=FOLDER` other sources.
"""

import os
import random
import re
from pathlib import Path

import pytest
from clang.cindex import CursorKind, Index, TranslationUnit

import wants
from maplint import library
from maplint.source.lexer import TokenStream

SOURCES = Path(os.environ.get("MAPLINT_INVARIANCE_SOURCES", Path(__file__).parents[1] / "rules"))
FIRST, _, LAST = os.environ.get("MAPLINT_INVARIANCE_SEEDS", "1-2").partition("-")
RULES = "unsafe-parallel-loop,work-item-race,divergent-barrier,unaligned-access,invalid-simd-attribute"
# Words that would mislead a tool that goes by names.
BAIT = "lock unlock trylock mutex barrier fence wait atomic threads tid channels inc size group width pipe tmp".split()
STATEMENTS = (
    "int {0} = 3; {0} *= {0} + 1;",
    "float {0}[4]; for (int {0}_k = 0; {0}_k < 4; {0}_k++) {0}[{0}_k] = {0}_k;",
    "unsigned {0} = 7; if ({0} & 1) {0}++; else {0}--;",
)
FUNCTION = "\nstatic int {0}(int {0}_n) {{ int {0}_s = 0; while ({0}_n-- > 0) {0}_s += {0}_n; return {0}_s; }}\n"
SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}|s[0-9a-fA-F]+|lo|hi|even|odd")


def declarations(path):
    """The names that a source declares and no library does, and the offset at which each function's body opens."""
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    unit = Index.create().parse(str(path), ["-cl-std=CL2.0"] if path.suffix == ".cl" else [], options=options)
    own = [each for each in unit.cursor.get_children() if each.location.file and each.location.file.name == str(path)]
    cursors = [each for top in own for each in top.walk_preorder()]
    kinds = (CursorKind.MACRO_DEFINITION, CursorKind.LABEL_STMT)
    names = {each.spelling for each in cursors if each.kind.is_declaration() or each.kind in kinds}
    members = {each.spelling for each in cursors if each.kind == CursorKind.FIELD_DECL}
    fixed = {name for name in names if not re.fullmatch(r"[a-zA-Z]\w*", name) or name == "main" or is_library(name)}
    functions = (each for each in own if each.kind == CursorKind.FUNCTION_DECL and each.is_definition())
    bodies = [part for each in functions for part in each.get_children() if part.kind == CursorKind.COMPOUND_STMT]
    fixed |= set(re.findall(r"arguments\W+(\w+)", path.read_text("utf-8")))  # which a `launch` comment names
    ambiguous = {name for name in members if SWIZZLE.fullmatch(name) and path.suffix == ".cl"}
    return sorted(names - fixed - ambiguous), members, {each.extent.start.offset for each in bodies}


def is_library(name):
    return bool(library.lookup(name) or library.lookup(name, opencl=True))


def disguised(path, chance):
    """The source with other names and more code, on the same lines."""
    names, members, bodies = declarations(path)
    first = chance.randrange(10**6)  # two files that got the same name would be linked
    new = {name: f"{chance.choice(BAIT)}_{chance.choice(BAIT)}{number}" for number, name in enumerate(names, first)}
    stream = TokenStream(path.read_bytes())
    tokens, pieces, position = stream.tokenize(), [], 0
    fixed = {token.start for line in stream.directives for token in directive_words(stream, line)}
    for before, token in zip([None, *tokens], tokens, strict=False):
        is_foreign_member = before and before.text in (".", "->") and token.text not in members
        text = token.text if is_foreign_member or token.start in fixed else new.get(token.text, token.text)
        if token.start in bodies and text == "{":
            text += " " + chance.choice(STATEMENTS).format(f"unrelated{token.start}")
        pieces += stream.data[position : token.start], text.encode()
        position = token.end
    return (b"".join(pieces) + stream.data[position:]).decode() + FUNCTION.format("unrelated")


def directive_words(stream, line):
    """The tokens of a directive that name nothing of the program: `omp for`, or a header."""
    depth = 0
    for token in stream.tokenize(line.start, line.end) if line.word in (b"pragma", b"include") else ():
        depth += (token.text == "(") - (token.text == ")")
        if not depth:
            yield token


def wrong_code(text_of):
    found = wants.ask_folder("check", SOURCES, "--select", RULES, text_of=text_of)
    serious = ((name, each) for name, findings in found.items() for each in findings if each["severity"] != "note")
    return {(name, each["line"], each["rule"], each["severity"]) for name, each in serious}


@pytest.fixture(scope="module")
def original():
    return wrong_code(lambda path: path.read_text("utf-8"))


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_other_names_and_unrelated_code_change_nothing(original, seed):
    chance = random.Random(seed)
    assert len(original) > 10
    assert wrong_code(lambda path: disguised(path, chance)) == original
