"""Parses the tokens of a pragma into a name and clauses."""

from collections.abc import Mapping, Sequence

from maplint.directives import Clause, Directive
from maplint.frontend.lex.constants import number
from maplint.source import Place
from maplint.source.lexer import Token, group_end, joined, split

# The words that may follow each word of an OpenMP directive's name. Any other is a clause, as in `for ordered`.
_FOLLOWERS = {
    "target": ("parallel", "teams", "simd", "loop", "data", "enter", "exit", "update"),
    "teams": ("distribute", "loop"),
    "distribute": ("parallel", "simd"),
    "parallel": ("for", "sections", "single", "loop", "master", "masked"),
    "master": ("taskloop",),
    "masked": ("taskloop",),
    "taskloop": ("simd",),
    "for": ("simd",),
    "enter": ("data",),
    "exit": ("data",),
    "cancellation": ("point",),
}
_ACC_FOLLOWERS = {
    **dict.fromkeys(("parallel", "kernels", "serial"), ("loop",)),
    **dict.fromkeys(("enter", "exit"), ("data",)),
}
_MODELS: dict[str, Mapping[str, tuple[str, ...]]] = {"omp": _FOLLOWERS, "acc": _ACC_FOLLOWERS}
_NAMES: dict[tuple[str, ...], tuple[str, ...]] = {
    ("GCC", "ivdep"): ("GCC", "ivdep"),
    ("GCC", "unroll"): ("GCC", "unroll"),
    ("GCC", "novector"): ("novector",),
    ("clang", "loop"): ("clang", "loop"),
    ("_CRI", "ivdep"): ("ivdep",),
    ("loop", "(", "ivdep", ")"): ("ivdep",),
    **{(word,): (word,) for word in ("ivdep", "simd", "vector", "novector", "unroll")},
}
_ALONE = {"barrier", "flush", "taskwait", "taskyield", "cancel", "cancellation", "depobj", "scan", "interop"}
_DECLARATIVE = {"threadprivate", "declare", "begin", "end", "requires", "allocate", "assumes", "nothing", "error"}
_ACC_ALONE = {"enter", "exit", "update", "wait", "cache", "init", "shutdown", "set"}
_LIST_FIRST = ("aligned", "linear")


def name_length(tokens: Sequence[Token]) -> int:
    """The number of leading tokens that are not macro-expanded, or 0 for a pragma that maplint ignores."""
    texts = tuple(token.text for token in tokens[:4])
    return 1 if texts and texts[0] in _MODELS else next((count for count in (4, 2, 1) if texts[:count] in _NAMES), 0)


def read(tokens: Sequence[Token], place: Place, literal: bool) -> Directive | None:
    """None for a pragma that is not about loops or threads."""
    texts = [token.text for token in tokens]
    start = name_length(tokens)
    if not start or (texts[0] in _MODELS and not "".join(texts[1:2]).isidentifier()):
        return None
    if texts[0] in _MODELS:
        start = 2
        while start < len(texts) and texts[start] in _MODELS[texts[0]].get(texts[start - 1], ()):
            start += 1
        words = tuple(texts[:start])
    else:
        words = _NAMES[tuple(texts[:start])]
    rest = tokens[start:]
    if words[-1] == "unroll" and words[0] != "omp" and rest:
        bare = rest[1:-1] if group_end(rest, 0) == len(rest) and rest[0].text == "(" else rest
        return Directive(words, (Clause("unroll", (joined(bare),), "", number(bare)),), place, literal)
    return Directive(words, tuple(_clauses(words[-1], rest)), place, literal)


def stands_alone(directive: Directive) -> bool:
    match directive.words:
        case ("omp", "ordered"):
            return bool(directive.named("depend", "doacross"))
        case ("omp", "target", word, *_):
            return word in ("enter", "exit", "update")
        case ("omp", word, *_):
            return word in _ALONE
        case ("acc", word, *_):
            return word in _ACC_ALONE
    return False


def is_declarative(directive: Directive) -> bool:
    if directive.words[0] == "acc":
        return directive.words[1] in ("routine", "declare")
    return directive.words[0] == "omp" and directive.words[1] in _DECLARATIVE


def _clauses(last_word: str, tokens: Sequence[Token]) -> list[Clause]:
    clauses = []
    index = 0
    while index < len(tokens):
        name = tokens[index].text
        if name == "(" and not index:
            name = last_word
        elif name.isidentifier():
            index += 1
        else:
            index = group_end(tokens, index)
            continue
        if index < len(tokens) and tokens[index].text == "(":
            end = group_end(tokens, index)
            clauses.append(_clause(name, tokens[index + 1 : end - 1]))
            index = end
        else:
            clauses.append(Clause(name))
    return clauses


def _clause(name: str, tokens: Sequence[Token]) -> Clause:
    parts = split(tokens, ":")
    modifier: Sequence[Token] = ()
    if len(parts) > 1:
        before, after = parts[0], tokens[len(parts[0]) + 1 :]
        tokens, modifier = (before, after) if name in _LIST_FIRST else (after, before)
    if name == "linear" and joined(modifier[:2]).replace(" ", "") == "step(":
        modifier = modifier[2:-1]
    items = [item for item in split(tokens, ",") if item]
    value = number(modifier)
    if value is None and len(items) == 1 + name.endswith("schedule"):
        value = number(items[-1])
    return Clause(name, tuple(map(joined, items)), joined(modifier), value)
