"""The names of the files from which a build makes headers, such as `config.h.in`."""

import re

# The first ones are whole headers, kept for those who build by hand, and so the better choice.
ENDINGS = (
    *(".h.generic", ".h.prebuilt", ".h.dist", ".h.default", ".h.in", ".hin", ".h-in", ".in.h", "_h.in"),
    *(".h.cmake", ".h.cmakein", ".h.cmake.in", ".h.in.cmake", ".h.meson", ".h.meson.in"),
)
_ENDING = re.compile("(?:" + "|".join(map(re.escape, ENDINGS)) + r")\Z")


def is_template(path: str) -> bool:
    return path.endswith(ENDINGS)


def product(path: str) -> str:
    """The header that is made from a template. Any other path stays as it is."""
    return _ENDING.sub(".h", path) if is_template(path) else path


def rank(path: str) -> int:
    """A real header sorts before every template."""
    return next((number for number, ending in enumerate(ENDINGS, 1) if path.endswith(ending)), 0)
