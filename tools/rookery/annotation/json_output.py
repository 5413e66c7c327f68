"""Writes --json: one document, with a game on each line."""

import json
from collections.abc import Callable

from rookery.annotation.figures import GameFigures

START = b'{"format":"rookery-review","version":1,'


class JsonOutput:
    def __init__(self, write: Callable[[bytes], None], limits: dict[str, int]) -> None:
        self.write = write
        self.separator = START + f'"limits":{compact(limits)},"games":[\n'.encode()

    def add(self, game: GameFigures) -> None:
        self.write(self.separator + compact(game).encode())
        self.separator = b",\n"

    def finish(self) -> None:
        self.write(b"\n]}\n")


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
