"""Input and output of one error-recovery step."""

from collections.abc import Sequence
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.translation_unit import Diagnostic, TranslationUnit
from maplint.frontend.recovery.assumptions import Guesses


class Step(NamedTuple):
    """The guesses for the next parse."""

    guesses: Guesses
    is_speculative: bool = False
    clears: Diagnostic | None = None  # such as an `#error`; clearing it is progress even if more errors then show

    def is_accepted(self, before: Sequence[Diagnostic], after: Sequence[Diagnostic]) -> bool:
        return not self.is_speculative or len(after) < len(before) or bool(self.clears and self.clears not in after)


class Attempt(NamedTuple):
    """The parse that a recovery step starts from."""

    guesses: Guesses
    translation: TranslationUnit
    errors: Sequence[Diagnostic]
    project: Sequence[Text]  # the project's files that it read
