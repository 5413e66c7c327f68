#!/usr/bin/env python3
"""Annotates chess games. It is installed as rookery-annotate; see docs/guide/review.md."""

import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXIT_CANNOT_START = 3


def start() -> int:
    if not find_spec("chess"):
        print(
            f"rookery-annotate: {sys.executable} lacks python-chess; "
            "run 'pip install chess', in a virtual environment if pip asks for one",
            file=sys.stderr,
        )
        return EXIT_CANNOT_START
    in_checkout = (HERE / "rookery").is_dir()
    if not in_checkout:
        sys.path.insert(0, str(HERE.parent / "share" / "rookery"))
        sys.dont_write_bytecode = True  # or removing the package would leave files behind
    from rookery.annotation.command import main

    return main(HERE.parent / "build" if in_checkout else HERE)


if __name__ == "__main__":
    sys.exit(start())
