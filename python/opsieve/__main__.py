"""The command `opsieve`: this process becomes the binary."""

import os
import signal
import sys

from ._binary import PROGRAM, environment


def main() -> None:
    # Python ignores it, and the binary would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(PROGRAM, ["opsieve", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
