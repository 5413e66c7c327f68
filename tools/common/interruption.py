"""Turns Ctrl-C and SIGTERM into a request, so that a tool can keep what it has done."""

import signal
from collections.abc import Callable


def catch_interrupts() -> Callable[[], bool]:
    """Returns a function that tells whether the user has asked to stop."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _frame: received.append(caught))
    return lambda: bool(received)
