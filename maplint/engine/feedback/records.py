"""Reads the files that `--profile` and `--remarks` name."""

import glob
import gzip
import io
import os
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from maplint.project import paths
from maplint.project.errors import UsageError, blame
from maplint.source import decode

MAX_BYTES = 512 << 20  # once unpacked

_Record = TypeVar("_Record")


def read(patterns: Iterable[str], parse: Callable[[str], _Record]) -> Iterator[tuple[str, _Record]]:
    """Each file once, with what it holds. A tool writes one for each source, so a name may have wildcards."""
    listed = (
        [each] if os.path.exists(each) else sorted(glob.glob(each, recursive=True)) or [each] for each in patterns
    )
    for path in dict.fromkeys(os.path.realpath(path) for matches in listed for path in matches):
        with blame(paths.relative(path)):
            try:
                record = parse(_text(path))
            except (AttributeError, LookupError, TypeError, OverflowError) as error:
                raise UsageError("it is damaged: a field is missing, or of the wrong type") from error
        yield path, record


def _text(path: str) -> str:
    data = paths.read(path, MAX_BYTES + 1) if os.path.getsize(path) <= MAX_BYTES else None
    if data and data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (EOFError, zlib.error) as error:
            raise UsageError("the compressed data is damaged or cut short") from error
    if data is None or len(data) > MAX_BYTES:
        raise UsageError(f"it holds more than {MAX_BYTES >> 20} MB")
    text = data.decode("utf-16") if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else decode(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
