"""Errors that the user can fix. Each becomes one line and exit status 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from json import JSONDecodeError

CLEAN, FINDINGS, TROUBLE = 0, 1, 2  # the exit statuses


class UsageError(Exception):
    pass


class Problems:
    """What went wrong without stopping the run. Each is one line on standard error."""

    def __init__(self) -> None:
        self.errors: set[str] = set()  # these give exit status 2
        self.notices: set[str] = set()


def unknown(what: str, name: object, choices: Iterable[str]) -> UsageError:
    """The error for a misspelled name, with the nearest right one."""
    from difflib import get_close_matches

    choices = list(choices)
    if nearest := get_close_matches(str(name).lower().replace("_", "-"), choices, n=1):
        return UsageError(f"unknown {what} `{name}`; did you mean `{nearest[0]}`?")
    return UsageError(f"unknown {what} `{name}`; choose from {', '.join(choices)}")


@contextmanager
def blame(name: str) -> Iterator[None]:
    """Puts the name of a file or a setting before whatever goes wrong in reading it."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{name}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{name}: not UTF-8 text at byte {error.start + 1}; save it as UTF-8") from error
    except JSONDecodeError as error:
        raise UsageError(f"{name}: not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from error
    except RecursionError as error:
        raise UsageError(f"{name}: nested too deeply") from error
    except (UsageError, ValueError) as error:
        raise UsageError(f"{name}: {error}") from error
