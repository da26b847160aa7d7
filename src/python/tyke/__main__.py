"""The `tyke` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # Python takes these over, and the program expects them as the shell left them.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_program([b"tyke", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
