"""Opens the inputs, compressed or not, and finds out whether their encodings agree."""

import bz2
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import cast

from rookery.files import InputError
from rookery.text import as_text

STANDARD_INPUT = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".zst")
GZIP = re.compile(rb"\x1f\x8b")
BZIP2 = re.compile(rb"BZh[1-9]")
# The second is a frame to skip, with which the archives of Lichess begin.
ZSTANDARD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
MAGIC_SIZE = 4
NOT_UTF8 = re.compile("[\udc80-\udcff]")
SCANNED_AT_ONCE = 2**16


def source_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


@contextmanager
def open_zstandard(raw: io.BufferedReader, source: str) -> Iterator[io.BufferedIOBase]:
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError:
        raise InputError(f"to read {source}, run 'pip install backports.zstd'") from None
    try:
        with zstd.ZstdFile(raw) as file:
            yield file
    except zstd.ZstdError as error:
        raise OSError(str(error)) from None


def decompressed(raw: io.BufferedReader, source: str, stack: ExitStack) -> io.BufferedIOBase:
    magic = raw.peek(MAGIC_SIZE)
    if GZIP.match(magic):
        return stack.enter_context(gzip.GzipFile(fileobj=raw))
    if BZIP2.match(magic):
        return stack.enter_context(bz2.BZ2File(raw))
    return stack.enter_context(open_zstandard(raw, source)) if ZSTANDARD.match(magic) else raw


def is_compressed(path: os.PathLike[str]) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            magic = file.read(MAGIC_SIZE)
            return any(kind.match(magic) for kind in (GZIP, BZIP2, ZSTANDARD))
    return False


@contextmanager
def open_source(path: str) -> Iterator[io.TextIOWrapper]:
    piped, source = path == STANDARD_INPUT, source_name(path)
    try:
        with open(0 if piped else path, "rb", closefd=not piped) as raw, ExitStack() as stack:
            yield as_text(cast(io.BufferedReader, decompressed(raw, source, stack)))
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"the archive is damaged: {error}"
        raise InputError(f"cannot read {source}: {reason}") from None


def may_hold_unicode(path: str) -> bool:
    """Whether any line is UTF-8 or UTF-16 beyond ASCII. A pipe cannot be read twice to tell."""
    if path == STANDARD_INPUT or not os.path.isfile(path):
        return True
    # The run itself reports damage, when it gets there.
    with suppress(InputError, UnicodeDecodeError), open_source(path) as file:
        lines = iter(lambda: file.readline(SCANNED_AT_ONCE), "")
        return any(not line.isascii() and not NOT_UTF8.search(line) for line in lines)
    return True


def as_unicode(text: str) -> str:
    """Takes each byte that is not UTF-8 for Latin-1, as Windows extends it."""

    def character(stray: re.Match[str]) -> str:
        byte = stray[0].encode(errors="surrogateescape")
        return byte.decode("cp1252", "ignore") or byte.decode("latin-1")

    return NOT_UTF8.sub(character, text)
