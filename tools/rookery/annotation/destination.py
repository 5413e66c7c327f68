"""Where results go. A file is replaced only once its successor is complete."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rookery.files import replacing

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


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def state_of(path: Path | None) -> tuple[int, int, int] | None:
    if not path or not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Destination:
    """A path, or else standard output. Writes are not buffered."""

    def __init__(self, path: Path | None, stack: ExitStack) -> None:
        self.path = path
        self.name = path or "standard output"
        with naming(self.name):
            self.first_state = state_of(path)
            self.descriptor = open_descriptor(path, stack) if path else STANDARD_OUTPUT

    def write(self, data: bytes) -> None:
        with naming(self.name):
            write_all(self.descriptor, data)

    def check_ready(self) -> None:
        """Raises an error unless the old file can be replaced without loss."""
        with naming(self.name):
            if self.path and stat.S_ISREG(os.fstat(self.descriptor).st_mode):
                os.fsync(self.descriptor)  # it may be about to replace the only copy of the games
            if state_of(self.path) not in (self.first_state, None):
                raise OutputError(f"{self.name} was changed during the run")


@contextmanager
def destination(path: Path | None) -> Iterator[Destination]:
    with ExitStack() as stack:
        output = Destination(path, stack)
        yield output
        with naming(output.name):
            stack.close()
