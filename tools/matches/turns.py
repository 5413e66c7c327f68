"""The turn that exclusive engines take: a lock on a file, so that several matches can share it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile


@contextmanager
def turn_file(shared: Path | None) -> Iterator[Path]:
    """The file that the user named, or else one of this match's own."""
    with shared.open("ab") if shared else NamedTemporaryFile() as file:
        yield Path(file.name)


@contextmanager
def taking_turn(path: Path) -> Iterator[None]:
    """The lock ends with its process, so a killed match does not hold up the others."""
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
