"""Applies fixes to buffers until none is left, checks each result, and only then writes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from maplint.engine.cache.store import digest
from maplint.engine.linter import Linter, LintResult
from maplint.project import paths, writing
from maplint.results import Patch
from maplint.source import Source, encode

_SPARE_PASSES = 20  # in addition to one for each fix, since they may all overlap


def apply(source: Source, patches: Iterable[Patch]) -> tuple[bytes, list[Patch]]:
    """Applies each patch that overlaps no earlier one. Returns the new bytes and the patches applied."""
    chosen: list[tuple[int, int, str]] = []
    ranges: list[tuple[int, int]] = []
    applied = []
    for patch in patches:
        edits = [(*source.span(place), text) for place, text in patch.edits]
        # A patch relies on the text between its edits too, as one that swaps two lines does.
        first, last = edits[0][0], max(end for _, end, _ in edits)
        sound = all(end <= start for (_, end, _), (start, _, _) in pairwise(edits))
        if sound and all(last < start or end < first for start, end in ranges):
            ranges.append((first, last))
            applied.append(patch)
            chosen += edits
    parts: list[bytes] = []
    position = 0
    for start, end, text in sorted(chosen, key=lambda edit: edit[:2]):
        parts += source.data[position:start], encode(text)
        position = end
    return b"".join([*parts, source.data[position:]]), applied


class Fixer:
    def __init__(
        self, linter: Linter, given: Callable[[str], bool], objection: Callable[[str], str | None], *, unsafe: bool
    ) -> None:
        """It edits the files that were `given`, except those for which `objection` returns a reason."""
        self._linter = linter
        self._contents = linter.runner.contents
        self._given = given
        self._objection = objection
        self._unsafe = unsafe
        self._originals: dict[str, bytes] = {}
        self._skipped: set[str] = set()
        self._applied: dict[str, list[Patch]] = defaultdict(list)  # by file
        self._batch: dict[str, int] = {}  # the most patches in a pass, while a file's bad one is sought
        self._refused: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self.complaints: list[str] = []

    def fix(self, answer: LintResult) -> LintResult:
        """Edits the linter's buffers, and returns the findings that remain."""
        passes = _SPARE_PASSES + max(map(len, self._patches(answer).values()), default=0)
        while passes:
            if not (edited := self._edit(answer)):
                return answer
            before, answer = answer, self._linter.run()
            if broken := [path for path in edited if _is_worse(path, before, answer)]:
                for path in broken:
                    self._undo(path, *edited[path])
                answer = self._linter.run()
            else:
                passes -= 1
        for path in self._patches(answer):
            self._skip(path, "its fixes do not converge; this is a bug in maplint")
        return self._linter.run()

    def changes(self) -> list[tuple[str, bytes, bytes]]:
        """Each changed file, with its bytes before and after."""
        return [(path, self._originals[path], self._contents.read(path)) for path in sorted(self._applied)]

    @property
    def count(self) -> int:
        return sum(map(len, self._applied.values()))

    def reminders(self) -> list[str]:
        """Messages about the compiler flags that the applied fixes need."""
        flags = Counter(patch.flag for patches in self._applied.values() for patch in patches if patch.flag)
        return [
            f"{count:,} of the fixes {'has' if count == 1 else 'have'} no effect unless you compile with {flag}"
            for flag, count in flags.items()
        ]

    def write(self) -> LintResult:
        """Saves the changes, and returns the result for the files on disk."""
        for path, before, after in self.changes():
            try:
                if paths.read(path) != before:
                    self._skip(path, "it changed meanwhile")
                else:
                    writing.replace(path, after)
            except OSError as error:
                self._skip(path, error.strerror or str(error))
        return self._linter.run()

    def _patches(self, answer: LintResult) -> dict[str, list[Patch]]:
        patches = defaultdict(list)
        for fix in (each.fix for each in answer.diagnostics):
            if fix and (self._unsafe or not fix.assumes):
                path = fix.edits[0][0].path
                if path not in self._skipped and self._given(path) and _wording(fix) not in self._refused[path]:
                    patches[path].append(fix)
        return patches

    def _edit(self, answer: LintResult) -> dict[str, tuple[bytes, list[Patch]]]:
        """For each file that it changes, the bytes before and the patches."""
        edited = {}
        for path, patches in self._patches(answer).items():
            if objection := self._objection(path):
                self._skip(path, objection)
                continue
            old = self._contents.read(path)
            if {patch.base for patch in patches} != {digest(old)}:
                self._skip(path, "it changed meanwhile")
                continue
            new, applied = apply(Source(path, old), patches[: self._batch.get(path)])
            if new != old:
                self._originals.setdefault(path, old)
                self._linter.runner.edit(path, new)
                self._applied[path] += applied
                edited[path] = old, applied
        return edited

    def _undo(self, path: str, old: bytes, patches: list[Patch]) -> None:
        """Takes back a pass that failed its check. The next tries half as many patches, until one is to blame."""
        self._linter.runner.edit(path, old)
        del self._applied[path][-len(patches) :]
        if not self._applied[path]:
            del self._applied[path]
        if len(patches) > 1:
            self._batch[path] = len(patches) // 2
            return
        self._batch.pop(path, None)
        self._refused[path].add(_wording(patches[0]))
        self.complaints.append(
            f"{paths.relative(path)} was not fixed in full: "
            f'"{patches[0].title}" did not pass its check; this is a bug in maplint'
        )

    def _skip(self, path: str, why: str) -> None:
        self._skipped.add(path)
        self.complaints.append(f"{paths.relative(path)} was not fixed: {why}")
        if self._applied.pop(path, None):
            self._linter.runner.edit(path, self._originals[path])


def _wording(patch: Patch) -> tuple[str, ...]:
    """What stays the same of a patch when other edits move it."""
    return patch.title, *(text for _, text in patch.edits)


def _is_worse(path: str, before: LintResult, after: LintResult) -> bool:
    """Whether an edit lost the file a function, or added an error."""

    def health(answer: LintResult) -> tuple[int, ...]:
        file = next((file for file in answer.files if file.path == path), None)
        errors = sum(each.place.path == path and each.severity == "error" for each in answer.diagnostics)
        return len(file.functions) if file else 0, -len(file.skipped) if file else 0, -errors, -len(answer.errors)

    return any(new < old for old, new in zip(health(before), health(after), strict=True))
