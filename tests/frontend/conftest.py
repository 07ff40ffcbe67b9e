from contextlib import ExitStack

import pytest

from maplint.frontend.parser import Parser
from maplint.frontend.syntax import Kind


def shown(node):
    """A tree on one line. Variables and integers are bare, and a cast shows its type."""
    if node.kind is Kind.VARIABLE:
        return node.value.name
    if node.kind is Kind.INTEGER:
        return str(node.value)
    value = {
        Kind.CAST: lambda: node.type.name,
        Kind.PRAGMA: lambda: node.value.title,
        Kind.LOOP: lambda: node.value.keyword,
        Kind.BOUND: lambda: None,
    }.get(node.kind, lambda: getattr(node.value, "name", node.value))()
    words = [node.kind.name, *([] if value in (None, "") else [str(value)]), *map(shown, node.children)]
    return f"({' '.join(words)})"


class Project:
    """A folder of sources. The units that it opens stay open until the test ends."""

    show = staticmethod(shown)

    def __init__(self, folder, stack):
        self.root = folder / "tree"
        self.scratch = folder / "scratch"
        self.root.mkdir()
        self.scratch.mkdir()
        self.parser = Parser([str(self.root)], str(self.scratch))
        self._stack = stack

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    def open(self, text, name="main.c", flags=(), **options):
        path = self.write(name, text)
        self._stack.callback(self.parser.release, path, tuple(flags))
        return self._stack.enter_context(self.parser.open(path, flags, **options))

    def function(self, text, name="main.c", flags=()):
        unit = self.open(text, name, flags)
        assert not unit.skipped
        return unit.functions[-1]

    def statements(self, body, head="void f(int n, int i, float *a)", before="", name="main.c"):
        """The nodes of some statements, put in a function that ends with a loop."""
        return self.function(f"{before}\n{head} {{\n{body}\nfor (;;);\n}}\n", name).body.block.children[:-1]

    @staticmethod
    def nodes(root, *kinds):
        found = [root] if root.kind in kinds else []
        return found + [node for child in root.children for node in Project.nodes(child, *kinds)]


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        yield Project(tmp_path, stack)
