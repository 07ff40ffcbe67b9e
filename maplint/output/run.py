"""What every format of `check` is given."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from maplint.results import Coverage, Diagnostic, RuleInfo, Totals
from maplint.source import Source


class Run(NamedTuple):
    diagnostics: Sequence[Diagnostic]  # the worst first
    totals: Totals
    rules: Mapping[str, RuleInfo]
    name: Callable[[str], str]  # how a path is written
    source: Callable[[str], Source]
    color: bool = False
    notify: Callable[[str], None] = lambda notice: None  # tells the user what the format had no room for
    coverage: Coverage = Coverage()
    all_notes: bool = False
