"""`python -m maplint`."""

import sys

if __name__ == "__main__":
    # Python has put the working directory first on the path, and the code that is being linted must not be imported.
    if not sys.flags.safe_path:
        del sys.path[0]
    from maplint.cli import run

    run()
