"""A UCI engine on bare pipes, so that as little as possible stands between it and a stopwatch."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rookery.files import InputError


class BareEngine:
    def __init__(self, program: str, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.program, self.input, self.output = program, process.stdin, process.stdout
        self.spoilers: tuple[str, ...] = ("info string error", "info string warning")

    def send(self, *lines: str) -> None:
        with suppress(BrokenPipeError):  # the next wait says that the engine has ended
            self.input.write("\n".join(lines) + "\n")
            self.input.flush()

    def greet(self, options: list[str]) -> None:
        """Each option is NAME=VALUE."""
        self.send("uci")
        self.wait_for("uciok")
        for name, _, value in (option.partition("=") for option in options):
            self.send(f"setoption name {name} value {value}")

    def wait_for(self, word: str | tuple[str, ...], show_notes: bool = False) -> str:
        """Returns the next line that begins with the word. A fault spoils the measurement."""
        for line in self.output:
            if line.startswith(word):
                return line
            if line.startswith(self.spoilers):
                raise InputError(f"{self.program}: {line.strip()}")
            if show_notes and line.startswith("info string"):
                print(line, end="", file=sys.stderr)
        raise InputError(f"{self.program} ended before '{word}'")


@contextmanager
def bare_engine(program: str) -> Iterator[BareEngine]:
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True) as process:
        engine = BareEngine(program, process)
        try:
            yield engine
        finally:
            with suppress(BrokenPipeError):
                engine.input.close()
