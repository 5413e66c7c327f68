"""How a tool ends: when it is done, when it fails, and at Ctrl-C."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from rookery.files import InputError

EXIT_INTERRUPTED = 130


def catch_interrupts() -> Callable[[], bool]:
    """Makes Ctrl-C and SIGTERM a request. Returns a function that tells whether one has come."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _frame: received.append(caught))
    return lambda: bool(received)


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a tool, and reports bad input or a failed write in one line, with exit status 1."""
    try:
        status = main()
        sys.stdout.flush()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    # Python would otherwise try again at exit to write what it could not, and complain again.
    with suppress(OSError):
        sys.stdout.close()
    sys.exit(status)
