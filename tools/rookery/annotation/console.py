"""Messages and progress on standard error."""

import sys
import threading
import time
from contextlib import suppress

NAME = "rookery-annotate"
CLEAR_LINE = "\r\033[K"
REDRAW_SECONDS = 0.2


class Console:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.live = bool(sys.stderr and sys.stderr.isatty())
        self.showing_progress = False
        self.drawn_at = 0.0

    def write(self, text: str, is_progress: bool = False) -> None:
        with self.lock, suppress(OSError):  # losing a message is no reason to lose the games
            if sys.stderr:
                sys.stderr.write(CLEAR_LINE * self.showing_progress + text)
                sys.stderr.flush()
            self.showing_progress = is_progress

    def forward(self, line: str) -> None:
        self.write(f"{line}\n")

    def say(self, message: str) -> None:
        self.write(f"{NAME}: {message}\n")

    def progress(self, text: str) -> None:
        if self.live and time.monotonic() - self.drawn_at >= REDRAW_SECONDS:
            self.drawn_at = time.monotonic()
            self.write(text, is_progress=True)
