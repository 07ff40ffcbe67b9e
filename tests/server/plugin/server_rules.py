"""A rule that shows which functions the server analyses, and lets a test make a worker crash or hang."""

import os
import signal
import time

from maplint.api import Loop, Severity, rule


@rule("witness", Severity.NOTE, default=False)
def witness(loop: Loop):
    function = loop.site.partition(".")[0]
    with open(os.environ["WITNESS"], "a") as log:
        print(function, file=log)
    if function == "crashes":
        signal.raise_signal(signal.SIGSEGV)
    if function == "hangs":
        time.sleep(600)
    yield from ()
