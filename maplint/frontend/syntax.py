"""The small typed tree: all that leaves the front end.

Parentheses, and conversions that change no value (lvalue to rvalue, array to pointer, qualifiers), leave no node. An
expression of array type stands for the array's address. Bodies and places are read on demand, so a tree may be used
only while its unit is open.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, NamedTuple, Protocol, TypeVar

from maplint.datatypes import Type
from maplint.directives import Directive
from maplint.source import Located, Place
from maplint.targets.compilers import Optimization


class Kind(IntEnum):
    """Each comment gives the node's `value`, and its [children]."""

    INTEGER = auto()  # int. Also enum constants, sizeof, and const variables of constant value. [] always.
    REAL = auto()  # float
    STRING = auto()
    SYMBOL = auto()  # str: a name that the source never defines, standing for an unknown constant
    VARIABLE = auto()  # Variable
    FUNCTION = auto()  # Function, used as a value
    INDEX = auto()  # [pointer, array or vector; index]
    MEMBER = auto()  # Field [record]. `p->f` is a MEMBER of a DEREFERENCE, and anonymous members are explicit.
    SWIZZLE = auto()  # tuple of lanes, or None if they cannot be read [vector]
    DEREFERENCE = auto()  # [pointer]
    ADDRESS = auto()  # [lvalue]
    UNARY = auto()  # "-", "~" or "!" [operand]
    PREFIX = auto()  # "+" or "-" [lvalue]
    POSTFIX = auto()  # "+" or "-" [lvalue]
    BINARY = auto()  # the operator, "&&", "||" and "," included [left, right]
    ASSIGN = auto()  # "" for `=`, "+" for `+=` [lvalue, value]
    CONDITIONAL = auto()  # [test, then, otherwise], or [test, otherwise] for `a ?: b`
    CAST = auto()  # True if written, None if implied [operand]
    CALL = auto()  # Function [arguments]; None [callee, arguments] through a pointer. Atomic builtins are calls.
    SIZE = auto()  # Type: the size of a variable-length array
    LIST = auto()  # each child's byte offset, or None if unknown [values]: an initialiser or a vector literal
    LITERAL = auto()  # [LIST]: a compound literal, which is an lvalue
    STATEMENTS = auto()  # [BLOCK]: `({ ... })`
    UNKNOWN = auto()  # str or None [operands]: a function of them that touches no memory, the same one if the name is
    EFFECT = auto()  # str, its name for messages [operands]: `asm` and `va_arg`, which may write any lvalue operand

    EMPTY = auto()
    BLOCK = auto()  # [statements]. The declarations and labels of a block are its direct children.
    DECLARE = auto()  # Variable [initialiser], or []
    BOUND = auto()  # Extent [length]: comes before a declaration. As an expression, [length, the cast that needs it].
    IF = auto()  # [test, then, otherwise or EMPTY]
    LOOP = auto()  # Header [init, test, step, body], EMPTY where absent. `do ... while (0)` too.
    SWITCH = auto()  # [subject, BLOCK]
    CASE = auto()  # (low, high), or None for `default`. Stands alone like a LABEL. Bounds that are guesses are None.
    LABEL = auto()  # str. Stands alone in a BLOCK, before the statement that it labels.
    GOTO = auto()  # str, or None for a computed one
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()  # [value], or []
    PRAGMA = auto()  # Directive [the statement that it governs], or [] if it stands alone, as `omp barrier` does


class Node(Located, Hashable, Protocol):
    """An expression or a statement. `place` is all of it, but a statement's closing `;` may be left out."""

    kind: Kind
    type: Type  # VOID for statements
    value: Any

    @property
    def children(self) -> Sequence["Node"]: ...

    @property
    def head(self) -> Place:
        """For an `if`, a `switch` or a loop: from its keyword to the closing parenthesis, or the keyword `do`."""

    @property
    def literal(self) -> bool:
        """Whether it stands at `place` as written. If not, a macro's body holds its first or its last token."""


class Header(NamedTuple):
    keyword: str  # "for", "while" or "do"


class Storage(IntEnum):
    AUTOMATIC = auto()
    PARAMETER = auto()
    STATIC = auto()  # at file scope, `static`, `extern`, or `__local` and `__constant` in a kernel


@dataclass(slots=True, eq=False)
class Variable:
    """One object for all the declarations of a variable. A parameter written as an array has a pointer's type."""

    name: str
    type: Type
    storage: Storage
    origin: Node  # its name in the declaration
    address_taken: bool = False  # complete once the body that declares it has been read
    alignment: int | None = None  # what `_Alignas` or `aligned` asks for
    per_thread: bool = False  # `_Thread_local`, `__thread` or `omp threadprivate`
    renames: bool = False  # an `alias` or an `asm` label may make it a second name of another
    external: bool = False  # it has external linkage
    cleaned_up: bool = False  # a `cleanup` function is called with its address
    table: "Callable[[], Table | None] | None" = None  # of an array of integers; reads its initialiser


class Attribute(NamedTuple):
    """`reqd_work_group_size` and the FPGA attributes; `const`, `pure`, `noreturn` and `noinline`."""

    name: str
    numbers: tuple[int | None, ...]  # None where the value is a guess
    place: Place | None  # None on a function without a body


class Body(NamedTuple):
    parameters: Sequence[Variable]
    block: Node  # the BOUND nodes of the parameters come first
    loops: int  # how many, `do ... while (0)` aside
    jumps: bool  # it holds a `goto`
    labelled: bool  # it holds a label or a case
    directives: Sequence[Directive] = ()


class Conditional(NamedTuple):
    """Text in a function that another build may compile differently: an `#if` group, or the use of a macro."""

    place: Place
    title: str  # for messages: "`#ifdef DEBUG`", "`TRACE`"
    names: frozenset[str]  # in what the other builds put there


class TypeSwitch(NamedTuple):
    """A macro or a declaration through which another build may choose another type."""

    name: str
    floating: bool  # one of the choices may be no integer
    unsigned: bool
    per_thread: bool = False


class Variability(Protocol):
    """How other settings of the macros may change a function."""

    @property
    def body(self) -> Body:
        """Covers all builds: an `#if` is an `if` on a SYMBOL, and what was not compiled is an EFFECT on its variables.

        It is the function's own body if no build differs.
        """

    @property
    def replaceable(self) -> bool:
        """Another build may have another definition of the function."""

    @property
    def conditionals(self) -> Sequence[Conditional]: ...

    def counterpart(self, node: Node) -> Node:
        """What stands for a loop of the function's own body in `body`."""

    def macros_in(self, place: Place) -> Sequence[str]:
        """Those that some text uses and that another build may define differently."""

    @property
    def macro_names(self) -> set[str]:
        """Of the project's files and the `-D` flags, in any build."""

    def names_behind(self, place: Place) -> set[str]:
        """Those in the bodies of the macros that some text may expand, apart from their parameters."""

    def defaults_in(self, place: Place) -> Sequence[str]:
        """Those of them that have the value which an `#ifndef` gives."""

    def declared_defaults(self, name: Node) -> Sequence[str]:
        """The same, in the declaration that gives a variable's `origin`."""

    def uses_spelling(self, place: Place) -> bool:
        """Whether a macro in some text may stringify or paste an argument, or name a member with it, in any build."""

    def type_switches(self, node: Node) -> frozenset[TypeSwitch]:
        """Of a variable, an element, a member or a cast."""

    def restrict_switches(self, node: Node) -> Sequence[str]:
        """The macros through which another build may take `restrict` off a variable or a member."""

    def clause_switches(self, directive: Place) -> Sequence[str]:
        """The macros through which another build may change the data-sharing clauses of a pragma."""

    def may_be_missing(self, directive: Place, at: Place) -> bool:
        """Whether a build may compile the pragma at one place and not that at another."""

    def may_be_undeclared(self, variable: Node, at: Place) -> bool:
        """Whether a build may compile a place and lack the declaration of a variable."""


class Users(NamedTuple):
    """The functions of a unit whose text may refer to a function."""

    functions: "Sequence[Function]"
    are_all: "Callable[[], bool]"  # nothing else in the unit refers to it. Few ask, and it takes lexing.


UNKNOWN_USERS = Users((), lambda: False)


class Table(NamedTuple):
    """An array whose initialiser lists integer constants."""

    values: tuple[int, ...]
    users: Users


_Answer = TypeVar("_Answer")


class Function(Protocol):
    """One object for all the declarations of a function."""

    name: str

    @property
    def place(self) -> Place:
        """Its name in the definition."""

    @property
    def kernel(self) -> bool: ...

    @property
    def system(self) -> bool:
        """It is built in, implicitly declared, or declared or defined in a system header."""

    @property
    def attributes(self) -> Sequence[Attribute]: ...

    @property
    def defined(self) -> bool: ...

    @property
    def internal(self) -> bool:
        """It is `static`, so no other unit can name it."""

    @property
    def users(self) -> Users:
        """None are listed for a function that a header defines, since each unit that includes it has others."""

    @property
    def called_by_name(self) -> bool:
        """Whether the text of its file may call it. It is much cheaper than `users`, and misses what macros rename."""

    @property
    def weak(self) -> bool:
        """The linker, or `omp declare variant`, may put another definition in the place of its own."""

    @property
    def brief(self) -> bool:
        """Its definition is written in a few statements. This is much cheaper to know than its body."""

    @property
    def body(self) -> Body | None:
        """None if the unit has no definition, or if a compile error touches it."""

    @property
    def size(self) -> int:
        """Of its body, in nodes."""

    @property
    def variability(self) -> Variability:
        """Only for a function that has a body."""

    @property
    def lost_pragmas(self) -> Sequence[Place]:
        """Those that could not be read, or matched with a statement. Complete once the body has been read."""

    @property
    def guesses(self) -> Sequence[str]:
        """The parser's guesses that could make its text or types wrong, in words. Most SYMBOLs are exact."""

    def guesses_at(self, places: Sequence[Place]) -> Sequence[str]:
        """Those, of its callees too, that could change what happens at some places. Its name stands for all."""

    def answer(self, question: "Callable[[Function], _Answer]") -> _Answer:
        """Computed once for the unit, so it may depend only on syntax. No caller may change it."""


class Dialect(NamedTuple):
    """What the language and the compile flags say the code means."""

    opencl: bool = False
    strict_aliasing: bool = True
    wrapping: bool = False  # -fwrapv
    fast_math: bool = False  # floating-point operations may be reordered
    c89: bool = False  # there is no `restrict`
    optimization: Optimization = Optimization()
    fpga: str | None = None  # the device whose extensions of OpenCL C the code uses
