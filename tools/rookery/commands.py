"""The commands that pip installs."""

import os
import signal
import sys

from rookery.process import ENGINE_FOLDER, PROGRAM


def engine() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which would be inherited
    os.execv(ENGINE_FOLDER / PROGRAM, [PROGRAM, *sys.argv[1:]])


def annotate() -> int:
    from rookery.annotation.command import main  # the engine starts sooner without it

    return main(ENGINE_FOLDER)
