"""What the rules about single expressions share: when a gain is worth a finding, and of which severity."""

from maplint.api import Fix, Loop, Rewrite, Saving, Severity

_WORTH_A_NOTE = 1.25
_WORTH_A_WARNING = 1.5


def is_worth_having(saving: Saving) -> bool:
    return saving.gain >= _WORTH_A_NOTE


def severity(saving: Saving) -> Severity:
    return Severity.WARNING if saving.gain >= _WORTH_A_WARNING else Severity.NOTE


def fix(title: str, rewrite: Rewrite) -> Fix | None:
    return Fix(title, rewrite.edits, rewrite.assumes) if rewrite.edits else None


def assumed_flags(loop: Loop) -> str:
    """The end of a help that holds only under some flags, if those of the build are not known."""
    return f"; assumed flags: {loop.optimization.assumed}" if loop.optimization.assumed else ""
