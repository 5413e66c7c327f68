"""What the tools share in handling a user's files."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn

EXIT_INTERRUPTED = 130


class InputError(Exception):
    """Something that the user gave cannot be used; the message names the cause."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file whole or not at all, so that a failure keeps the old one."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a tool, and reports bad input in one line and with exit status 1."""
    try:
        sys.exit(main())
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
