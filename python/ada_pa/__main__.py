"""The command ada-pa, which becomes the program in this package."""
import os
import signal
import sys

from ada_pa import PROGRAM


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["ada-pa", *sys.argv[1:]])


if __name__ == "__main__":
    main()
