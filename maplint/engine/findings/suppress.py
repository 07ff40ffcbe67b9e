"""Ignore comments: what they silence, and which of them silence nothing."""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from maplint.engine.cache.store import digest
from maplint.engine.findings import comments
from maplint.engine.findings.comments import Comment
from maplint.engine.rules.catalog import UNUSED_IGNORE
from maplint.project.errors import unknown
from maplint.results import Diagnostic
from maplint.source import Source, encode
from maplint.source.hosts import may_hold_kernel


class Ignores:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self.comments = cache(self._comments)
        self._used: set[tuple[Comment, str]] = set()
        self.silenced: list[Diagnostic] = []

    def _comments(self, path: str) -> list[Comment]:
        source = Source(path, self._read(path))
        if b"maplint" not in source.data or not may_hold_kernel(path, source.data):
            return comments.read(source)
        from maplint.engine.findings import host_comments  # it loads the front end

        return host_comments.read(source, self._read)

    def silence(self, diagnostic: Diagnostic) -> bool:
        uses = {
            (comment, name)
            for comment in self.comments(diagnostic.place.path)
            if diagnostic.place.line in comment.lines
            for name in comment.rules
            if name in (diagnostic.rule, "all")
        }
        self._used |= uses
        if uses:
            self.silenced.append(diagnostic)
        return bool(uses)

    def unused(self, path: str, ran: Collection[str], known: Collection[str]) -> Iterator[Diagnostic]:
        """Call it when every finding has been through `silence`."""
        for comment in self.comments(path):
            if complaints := list(self._complaints(comment, ran, known)):
                message = "; ".join(complaints)
                code = digest(encode(message))[:16]
                advice = "correct the comment, or delete it"
                yield Diagnostic(UNUSED_IGNORE.name, UNUSED_IGNORE.severity, comment.place, message, advice, code=code)

    def _complaints(self, comment: Comment, ran: Collection[str], known: Collection[str]) -> Iterator[str]:
        if not comment.verb:
            yield "this comment is none of `ignore[RULE]`, `ignore-file[RULE]`, `site NAME` and `launch KEY=VALUE`"
        for name in comment.rules:
            judged = len(ran) == len(known) if name == "all" else name in ran and name != UNUSED_IGNORE.name
            if name not in known and name != "all":
                yield str(unknown("rule", name, known))
            elif judged and (comment, name) not in self._used:
                yield f"`{comment.verb}[{name}]` silences nothing"
