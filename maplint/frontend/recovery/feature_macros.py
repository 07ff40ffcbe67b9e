"""The macros that a build may define to avoid an `#error`, or to enable a declaration under an `#if`."""

import re
from collections.abc import Iterator, Sequence

from maplint.frontend.includes import libc
from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.translation_unit import Position, TranslationUnit
from maplint.source import decode
from maplint.source.lexer import NAME, DirectiveLine

Setting = dict[str, str]  # macros with their values

_CONFIGURED = b"HAVE_CONFIG_H"
_TERM = re.compile(rb"(!?)[\s(]*(?:defined\b[\s(]*)?\b([A-Za-z_]\w*)(?:\s*([=!]=)\s*(\w+))?")
# A compiler sets these. Of its own names, only those that a flag such as -mavx2 turns on are worth a try.
_NOT_A_SWITCH = re.compile(rb"(?!__(?:S?SSE|AVX|FMA|BMI|F16C|AES|PCLMUL))_[_A-Z]\w*|WIN(?:32|64)|defined|cl_\w+")
_BEFORE_DECLARED = re.compile(rb"(?<!return)(?<=[\w*},{])\s*\Z")
_AFTER_DECLARED = re.compile(rb"\s*[;,=\[()]")


class FeatureMacros:
    """`texts` are the files of the project that a parse has read."""

    def __init__(self, translation: TranslationUnit, texts: Sequence[Text]) -> None:
        self._is_live = translation.is_live
        self._texts = texts

    def of_configure(self, has_header: bool) -> Setting:
        """What a configure script would define, among the macros tested. `has_header`: its header was found."""
        asked = {
            name
            for text in self._texts
            for line in (text.directives if b"HAVE_" in text.data or b"STDC_HEADERS" in text.data else ())
            if line.word in (b"if", b"ifdef", b"ifndef")
            for name in NAME.findall(text.code, line.rest, line.end)
            if libc.is_always_found(name) or (has_header and name == _CONFIGURED)
            if self._is_live(text, line.start - 1)
        }
        return {decode(name): "1" for name in sorted(asked) if self._is_free(name)}

    def against(self, place: Position) -> Iterator[Setting]:
        """The settings that would make the preprocessor skip a place, such as an `#error`."""
        for tests in reversed(list(_tests_around(place))):
            *earlier, own = tests
            for line in earlier:
                yield from self._satisfying(place.text, line)
            yield from self._falsifying(place.text, own)

    def declaring(self, name: str) -> Iterator[Setting]:
        """The settings that would enable what looks like a declaration of a name."""
        word = name.encode()
        for text in self._texts:
            for found in re.finditer(rb"%b(?<!\w%b)\b" % (word, word), text.code) if word in text.data else ():
                if not self._is_live(text, found.end()) and _is_declared(found):
                    around = _tests_around(Position(text, found.end()))
                    shut = next((tests[-1] for tests in around if not self._is_live(text, tests[-1].end + 1)), None)
                    yield from self._satisfying(text, shut) if shut else ()

    def _satisfying(self, text: Text, line: DirectiveLine) -> Iterator[Setting]:
        for alternative in text.code[line.rest : line.end].split(b"||") if line.word != b"ifndef" else ():
            setting = {
                decode(name): decode(value) or self._usual_value(name)
                for negated, name, relation, value in _TERM.findall(alternative)
                if not negated and relation != b"!=" and self._is_free(name)
            }
            yield from [setting] * bool(setting)

    def _falsifying(self, text: Text, line: DirectiveLine) -> Iterator[Setting]:
        for negated, name, relation, value in _TERM.findall(text.code, line.rest, line.end):
            if (negated or relation == b"!=" or line.word == b"ifndef") and self._is_free(name):
                yield {decode(name): decode(value) or self._usual_value(name)}

    def _is_free(self, name: bytes) -> bool:
        """Whether it is left to the build to define a name."""
        macros = (macro for text in self._texts if name in text.data for macro in text.macros if macro.name == name)
        return not _NOT_A_SWITCH.fullmatch(name) and not any(self._is_live(each.text, each.start) for each in macros)

    def _usual_value(self, name: bytes) -> str:
        """A value that an `#if` tests for. If none does, the macro expands to itself and so stays unknown."""
        tests = b"\n".join(
            text.code[line.rest : line.end]
            for text in self._texts
            for line in (text.directives if name in text.data else ())
            if line.word in (b"if", b"elif")
        )
        if compared := re.search(rb"\b%b\s*[=!]=\s*([1-9]\d*)" % name, tests):
            return decode(compared[1])
        return "1" if re.search(rb"\b%b\b" % name, re.sub(rb"defined[\s(]*\w+", b"", tests)) else decode(name)


def _is_declared(name: re.Match[bytes]) -> bool:
    before = name.string[max(0, name.start() - 200) : name.start()]
    if before.rstrip(b" \t").endswith(b"define"):
        return True
    return bool(_AFTER_DECLARED.match(name.string, name.end()) and _BEFORE_DECLARED.search(before))


def _tests_around(place: Position) -> Iterator[list[DirectiveLine]]:
    """For each `#if` around a place, the outermost first: its lines up to that of the branch which holds the place."""
    for lines in reversed(place.text.conditionals):
        if lines[0].end <= place.offset < lines[-1].start:
            yield [line for line in lines if line.start < place.offset]
