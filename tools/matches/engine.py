"""One UCI engine process.

chess.engine parses every `info` line and rebuilds the game for every move, which counts in
games of 20 ms a move. This client parses only the PVs and the last scored line, after the clock
has stopped.
"""

import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from matches.settings import Player, Rules
from rookery.files import InputError

POLL_SECONDS = 0.1
QUIT_SECONDS = 2
READ_BYTES = 1 << 16
MAX_MESSAGES = 10
MATE_SCORE = 100_000
OPTION_NAME = re.compile(r"option\s+name\s+(.*?)\s+type\s")
INFO_NUMBER = re.compile(r"\b(depth|nodes|cp|mate)\s+([-+]?\d+)")
PV = re.compile(r"^info (?!string ).*?\bpv((?: +(?:[a-h][1-8]){2}\w?| +0000)+)", re.MULTILINE)
LESSER_LINE = re.compile(r"\bmultipv\s+(?!1\b)\d")


class CrashError(Exception):
    """The engine's process ended."""


class SilenceError(Exception):
    """The engine did not answer in time."""


class StoppedError(Exception):
    """The match ended first."""


@dataclass(frozen=True)
class Reply:
    move: str
    seconds: float
    score: int | None  # centipawns for the mover; mate in N is MATE_SCORE - N
    depth: int
    nodes: int


def parse_reply(bestmove: str, info: str, seconds: float) -> Reply:
    numbers = {key: int(value) for key, value in INFO_NUMBER.findall(info)}
    score = numbers.get("cp")
    if "mate" in numbers:
        score = (MATE_SCORE if numbers["mate"] > 0 else -MATE_SCORE) - numbers["mate"]
    move = "".join(bestmove.split()[1:2])
    return Reply(move, seconds, score, numbers.get("depth", 0), numbers.get("nodes", 0))


class Engine:
    def __init__(self, player: Player, rules: Rules, stopped: Callable[[], bool]) -> None:
        self.player = player
        self.messages: list[str] = []  # the first distinct `info string` texts
        self.pvs: set[str] = set()  # of the last search
        self._rules = rules
        self._stopped = stopped
        self._process: subprocess.Popen[bytes] | None = None
        self._unread = b""

    def start(self) -> None:
        self._unread = b""
        # In a session of its own, the engine does not get the terminal's Ctrl-C.
        self._process = subprocess.Popen(
            self.player.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        greeting = "\n".join(self._ask("uci", "uciok", self._rules.timeout))
        declared = {name.lower() for name in OPTION_NAME.findall(greeting)}
        variant = {"UCI_Chess960": "true"} if self._rules.chess960 else {}
        for name, value in (self.player.options | variant).items():
            if name.lower() not in declared:
                raise InputError(f"{self.player.name} has no option '{name}'")
            self._send(f"setoption name {name} value {value}")
        self._ask("isready", "readyok", self._rules.timeout)

    def new_game(self) -> None:
        if self._process is None:
            self.start()
        self._ask("ucinewgame\nisready", "readyok", self._rules.timeout)

    def think(self, position: str, go: str, allowed_seconds: float) -> Reply:
        started = time.monotonic()
        lines = self._ask(f"{position}\n{go}", "bestmove", allowed_seconds)
        seconds = time.monotonic() - started
        self.pvs = {pv.strip() for pv in PV.findall("\n".join(lines))}
        scored = (
            line
            for line in reversed(lines)
            if " score " in line and " string " not in line and not LESSER_LINE.search(line)
        )
        return parse_reply(lines[-1], next(scored, ""), seconds)

    def close(self) -> None:
        if self._process is not None:
            with suppress(CrashError, subprocess.TimeoutExpired):
                self._send("stop\nquit")
                self._process.wait(QUIT_SECONDS)
            self.kill()

    def kill(self) -> None:
        """Ends the process and any wrapper's children; the next game starts a new one."""
        if self._process is not None:
            with self._process as process:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
            self._process = None

    def _send(self, text: str) -> None:
        assert self._process and self._process.stdin
        try:
            self._process.stdin.write(f"{text}\n".encode())
        except BrokenPipeError as error:
            raise CrashError("the process ended") from error

    def _ask(self, question: str, answer: str, seconds: float) -> list[str]:
        """Returns the lines up to and including the one that starts with `answer`."""
        self._send(question)
        lines = []
        for line in self._read_lines(time.monotonic() + seconds):
            lines.append(line)
            if line.startswith(answer):
                return lines
            if line.startswith("info string "):
                self._remember(line.removeprefix("info string "))
        raise SilenceError(f"no '{answer}' within {seconds:.3f} s")

    def _remember(self, message: str) -> None:
        if len(self.messages) < MAX_MESSAGES and message not in self.messages:
            self.messages.append(message)

    def _read_lines(self, deadline: float) -> Iterator[str]:
        assert self._process and self._process.stdout
        output = self._process.stdout
        while True:
            while b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                yield line.decode(errors="replace").strip()
            if self._stopped():
                raise StoppedError
            left = deadline - time.monotonic()
            if left <= 0:
                return
            if select.select([output], [], [], min(left, POLL_SECONDS))[0]:
                data = output.read(READ_BYTES)
                if not data:
                    raise CrashError("the process ended")
                self._unread += data
