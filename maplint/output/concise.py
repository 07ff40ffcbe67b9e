"""One line a finding, as a compiler prints them."""

from maplint.output.escape import inert
from maplint.output.lines import closing, headline, shown
from maplint.output.run import Run


def render(run: Run) -> str:
    return inert("\n".join([*(headline(each, run) for each in shown(run)), *closing(run)]) + "\n")
