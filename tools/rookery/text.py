"""Turns the bytes of a user's file into text, and that text into bytes again."""

import codecs
import io

BOM = "\ufeff"
UTF16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def as_text(file: io.BufferedReader, errors: str = "surrogateescape") -> io.TextIOWrapper:
    """Line ends and a byte-order mark stay in the text, so that it can be written as it came.

    `errors` is for bytes that are not UTF-8. Damaged UTF-16 raises UnicodeDecodeError.
    """
    utf16 = UTF16_MARKS.get(file.peek(2)[:2])
    return io.TextIOWrapper(file, utf16 or "utf-8", "strict" if utf16 else errors, newline="")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    """The text to show a person. What is not UTF-8 is Latin-1, as Windows extends it."""
    try:
        return to_bytes(text).decode("utf-8")
    except UnicodeDecodeError:
        return to_bytes(text).decode("cp1252", "replace")
