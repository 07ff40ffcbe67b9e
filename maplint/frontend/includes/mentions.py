"""Where a host names a kernel file."""

import os
import re
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.source import suffixes

_QUALIFIER = re.compile(rb"\w+(?:_|::)\Z")
_LONGEST_QUALIFIER = 80  # bytes


class Mention(NamedTuple):
    offset: int
    form: bytes  # what a build has put before the stem; a host names all its files in one way


def mentions(file: Text, host: Text) -> list[Mention]:
    """As `sum.cl`, or as the variable that a build embeds it in: `sum_cl`, `source_sum` or `Sources::sum`.

    A host includes a header for its own use, so that does not count.
    """
    stem, _, ending = os.fsencode(os.path.basename(file.path)).rpartition(b".")
    data, is_header, found = host.data, not file.path.endswith(suffixes.OPENCL), []
    pattern = rb"%b(?:([._]%b)(?![^\W_])|(?![\w.(]))" % (re.escape(stem), re.escape(ending))
    for match in re.finditer(pattern, data) if stem in data else ():
        line = data[data.rfind(b"\n", 0, match.start()) + 1 : match.start()]
        if match[1]:
            if not re.match(rb"[\w-]", line[-1:]) and not (is_header and line.lstrip().startswith(b"#")):
                found.append(Mention(match.start(), b""))
        elif not is_header and (qualifier := _QUALIFIER.search(line[-_LONGEST_QUALIFIER:])):
            found.append(Mention(match.start(), qualifier[0]))
    return found
