"""Where results go. A file is replaced only once its successor is complete."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from common.files import replacing

STANDARD_OUTPUT = 1


class OutputError(Exception):
    pass


@contextmanager
def naming(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise OutputError(f"stopped, because the reader of {name} has closed it") from None
    except OSError as error:
        raise OutputError(f"cannot write {name}: {error.strerror}") from None


def open_descriptor(path: Path, stack: ExitStack) -> int:
    if path.exists() and not path.is_file():  # a device or a pipe is not ours to replace
        return stack.enter_context(path.open("wb")).fileno()
    descriptor = stack.enter_context(replacing(path.resolve())).fileno()
    if path.exists():
        path.open("ab").close()  # fails on a write-protected file, as renaming would not
        os.fchmod(descriptor, stat.S_IMODE(path.stat().st_mode))
    return descriptor


@contextmanager
def destination(path: Path | None) -> Iterator[Callable[[bytes], None]]:
    """Yields a function that writes, unbuffered, to the path or else to standard output."""
    name = path or "standard output"

    def write(data: bytes) -> None:
        with naming(name):
            while data:
                data = data[os.write(descriptor, data) :]

    with ExitStack() as stack:
        with naming(name):
            descriptor = open_descriptor(path, stack) if path else STANDARD_OUTPUT
            is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
        yield write
        with naming(name):
            if path and is_file:
                os.fsync(descriptor)  # it may be about to replace the only copy of the games
            stack.close()
