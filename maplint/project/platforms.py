"""Tells by their names which files are written for an operating system or a processor other than the usual ones."""

import re

ANOTHER_PLATFORM = "another platform"

_WORDS = (  # most runs never compile it
    r"(?<![a-z0-9])(?:win(?:32|64|ce|nt|rt|dows)?|msvc|mingw|cygwin|(?:ms)?dos|os2|darwin|macos|osx|ios|aix|ibmi|os390"
    r"|os400|zos|sunos|solaris|haiku|qnx|vms|amiga|vxworks|(?:free|net|open)?bsd|kqueue"
    r"|mips\w*|msa|mmi|powerpc|ppc\w*|altivec|vsx|loongarch\w*|la?sx|riscv\w*|rvv|s390x?|sparc\w*)(?![a-z0-9])"
)


def is_for_another_platform(path: str, root: str) -> bool:
    """A hint, good only for explaining why a file does not compile."""
    return bool(re.search(_WORDS, path.removeprefix(root).lower()))
