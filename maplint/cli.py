"""The `maplint` command: how it starts, and how it ends."""

import gc
import os
import signal
import sys
from contextlib import suppress

from maplint import streams
from maplint.engine import bugs
from maplint.engine.cache.replay import Replay
from maplint.project.errors import TROUBLE, UsageError


def run() -> None:
    """The installed command. To free a run's objects one by one would take as long as a small run's analysis."""
    gc.disable()  # what a run makes is needed to its end
    streams.hold_closed_descriptors()
    status = _main(sys.argv[1:])
    if sys.stdout:
        with suppress(OSError, ValueError):  # the server has closed it
            sys.stdout.flush()
    os._exit(status)


def _main(argv: list[str]) -> int:
    try:
        replay = Replay(argv)
        if recorded := replay.find():
            status, output = recorded
            streams.show(output)
            return status
        from maplint.commands import dispatch

        return dispatch(argv, replay)
    except UsageError as error:
        streams.tell(str(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except Exception as error:
        streams.tell(bugs.describe(error, "stopped"))
    return TROUBLE
