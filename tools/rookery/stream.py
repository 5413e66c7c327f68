"""Keeps an engine's input full while its results come out, without a thread for either."""

import json
import logging
import os
import select
import time
from collections import deque

from rookery.feed import Feed
from rookery.process import PIPE_SIZE, EngineError, EngineProcess
from rookery.results import Result, parse_result

LOGGER = logging.getLogger("rookery")
MESSAGES_IN_AN_ERROR = 3
# CPU threads answer one position at a time, and waking for each costs more than reading it. While
# many are still to come, a read this short is followed by a pause.
SHORT_READ = 2**14
MANY_UNANSWERED = 1000
PAUSE_SECONDS = 0.01


class Stream(EngineProcess):
    """Only the pipes and the engine's queue limit the positions in flight."""

    def __init__(self, program: str, flags: list[str]) -> None:
        messages = deque[str](maxlen=MESSAGES_IN_AN_ERROR)

        def tell(message: str) -> None:
            messages.append(message)
            LOGGER.warning("%s", message)

        super().__init__(program, flags, tell)
        os.set_blocking(self.requests.fileno(), False)
        self.messages = messages
        self.unsent = b""
        self.unfinished = b""  # the start of an answer
        self.asked = self.answered = 0

    def is_idle(self) -> bool:
        return self.asked == self.answered and not self.unsent and self.process.poll() is None

    def exchange(self, feed: Feed) -> list[Result]:
        """Sends what fits and returns what is ready. It waits only if it can do neither."""
        if not self.unsent and not feed.has_ended:
            earlier = feed.taken
            self.unsent = feed.next_chunk()
            self.asked += feed.taken - earlier
        if self.asked == self.answered:
            return []
        pipes = select.poll()
        pipes.register(self.answers, select.POLLIN)
        if self.unsent:
            pipes.register(self.requests, select.POLLOUT)
        ready = dict(pipes.poll())
        if self.requests.fileno() in ready:
            self.send()
        return self.receive(feed) if self.answers.fileno() in ready else []

    def send(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.requests.fileno(), self.unsent) :]
        except BrokenPipeError:  # the end of the answers will tell why
            self.unsent = b""

    def receive(self, feed: Feed) -> list[Result]:
        data = os.read(self.answers.fileno(), PIPE_SIZE)
        if not data:
            raise self.failure()
        if len(data) < SHORT_READ and self.asked - self.answered > MANY_UNANSWERED:
            time.sleep(PAUSE_SECONDS)
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        results = [parse_result(row) for row in json.loads(b"[" + b",".join(lines) + b"]")]
        before_feed = self.asked - feed.taken
        for result in results:
            self.answered += 1
            if result.line != self.answered:  # an interrupted engine leaves gaps
                raise self.failure()
            result.line -= before_feed
            if result.error:
                result.error = feed.refusals.pop(result.line, result.error)
        return results

    def failure(self) -> EngineError:
        error = super().failure()
        return EngineError("\n".join([str(error), *self.messages]), error.status)

    def close(self) -> None:
        self.stop()
        self.requests.close()
        self.answers.close()
