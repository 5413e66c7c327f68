"""What the tools share in handling a user's files."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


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
