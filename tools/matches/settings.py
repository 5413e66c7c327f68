"""Who plays a match, and under which rules."""

import shlex
from argparse import ArgumentTypeError
from dataclasses import dataclass
from pathlib import Path

from rookery.arguments import count, non_negative, positive

FIXED_LIMITS = ("movetime", "nodes", "depth")
KEYS = ("cmd", "name", "tc", *FIXED_LIMITS)
OPTION_PREFIX = "option."


@dataclass(frozen=True)
class TimeControl:
    base: float  # seconds
    increment: float

    def __str__(self) -> str:
        return f"{self.base:g}+{self.increment:g}"


@dataclass(frozen=True)
class Player:
    name: str
    command: list[str]
    options: dict[str, str]
    time_control: TimeControl | None
    limits: dict[str, int]  # by their words in `go`
    exclusive: bool


@dataclass(frozen=True)
class ResignRule:
    score: int
    moves: int


@dataclass(frozen=True)
class DrawRule:
    score: int
    moves: int
    after_move: int


@dataclass(frozen=True)
class Rules:
    chess960: bool
    margin: float  # seconds by which a clock may be overdrawn
    timeout: float  # seconds to wait for an answer that no clock bounds
    resign: ResignRule | None
    draw: DrawRule | None


def parse_time_control(text: str) -> TimeControl:
    base, _, increment = text.partition("+")
    return TimeControl(positive(base), non_negative(increment or "0"))


def parse_command(text: str) -> list[str]:
    """A path as it stands, spaces and all, or else a command line with arguments."""
    try:
        command = [text] if Path(text).is_file() else shlex.split(text)
    except ValueError as error:
        raise ArgumentTypeError(f"cmd={text}: {error}") from error
    if not command:
        raise ArgumentTypeError("an engine needs cmd=PROGRAM")
    return command


def parse_player(words: list[str]) -> Player:
    """Reads KEY=VALUE words, of which a later one overrides an earlier one."""
    values: dict[str, str] = {}
    options: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if "\n" in word or "\r" in word:
            raise ArgumentTypeError(f"the engine setting {word!r} has a line break")
        if equals and key.startswith(OPTION_PREFIX):
            options[key.removeprefix(OPTION_PREFIX)] = value
        elif equals and key in KEYS:
            values[key] = value
        elif word != "exclusive":
            raise ArgumentTypeError(f"unknown engine setting '{word}'")
    command = parse_command(values.get("cmd", ""))
    limits = {key: count(values[key]) for key in FIXED_LIMITS if key in values}
    if not limits and "tc" not in values:
        raise ArgumentTypeError("an engine needs a limit: tc=, movetime=, nodes= or depth=")
    return Player(
        name=values.get("name") or Path(command[0]).name,
        command=command,
        options=options,
        time_control=parse_time_control(values["tc"]) if "tc" in values else None,
        limits=limits,
        exclusive="exclusive" in words,
    )
