"""Random interleavings of the commands that start, steer and disturb a search.

ROOKERY_INTERLEAVINGS sets how many each device gets, and ROOKERY_SEED which ones.
"""

import os
import random
import time

import chess
from driver import HANG_SECONDS, Engine, Search

COUNT = int(os.environ.get("ROOKERY_INTERLEAVINGS", "100"))
SEED = os.environ.get("ROOKERY_SEED", "1")
MOST_COMMANDS = 10
PAUSES = (0, 0, 0, 0.0001, 0.001, 0.003, 0.01)  # the longer ones let a device join in
FENS = (
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "7k/8/5K2/8/8/8/8/R7 w - - 96 90",
    "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1",
)
LIMITS = ("depth 1", "depth 7", "nodes 5000", "movetime 5", "wtime 80 btime 80", "wtime -1")
OPTIONS = {
    "Hash": (1, 2),
    "Threads": (1, 1, 2, 3),
    "MultiPV": (1, 1, 3),
    "Move Overhead": (0, 10),
    "Clear Hash": ("",),
    "Ponder": ("true", "false"),
}
# Each of these starts the device anew, which is slow.
DEVICE_OPTIONS = {
    "GPU Hash": (1, 2),
    "GPU Plies": (2, 100),
    "Batch Size": (64, 4096),
    "EvalFile": ("<empty>",),
}


class Client:
    """Sends commands in any order, and knows what it is owed for them."""

    def __init__(self, engine):
        self.engine = engine
        self.board = chess.Board()
        self.sent = []
        self.searches = []  # for each unanswered `go`: its board, and the commands that release it
        self.lines = []  # of the first of them
        self.pings = 0

    def send(self, command):
        self.sent.append(command)
        self.engine.send(command)

    def take_line(self):
        line = self.engine.read_until("")[0]
        if line == "readyok":
            assert self.pings, "a readyok too many"
            self.pings -= 1
            return
        assert self.searches, f"'{line}' belongs to no search"
        self.lines.append(line)
        if line.startswith("bestmove"):
            board, awaited = self.searches.pop(0)
            assert not awaited, f"the move came before {awaited}"
            assert Search(board, self.lines).notes == []
            self.lines = []

    def position(self, generator):
        self.board = chess.Board(fen := generator.choice(FENS))
        for _ in range(generator.randrange(4)):
            if moves := list(self.board.legal_moves):
                self.board.push(generator.choice(moves))
        self.send(f"position fen {fen} moves {' '.join(map(str, self.board.move_stack))}")

    def go(self, generator):
        limit = generator.choice(LIMITS)
        words, awaited = generator.choice(
            [(limit, ()), ("infinite", ("stop",)), (f"ponder {limit}", ("stop", "ponderhit"))]
        )
        self.searches.append((self.board, awaited))
        self.send(f"go {words}")

    def release(self, command):
        while not self.engine.output.empty():
            self.take_line()
        self.searches = [
            (board, () if command in awaited else awaited) for board, awaited in self.searches
        ]
        self.send(command)

    def setoption(self, generator):
        options = DEVICE_OPTIONS if generator.random() < 0.1 else OPTIONS
        name = generator.choice(list(options))
        self.send(f"setoption name {name} value {generator.choice(options[name])}")

    def ping(self, wait):
        self.pings += 1
        self.send("isready")
        while wait and self.pings:
            self.take_line()

    def settle(self):
        """A search that was released, or needs no release, has to end without another `stop`."""
        if any(awaited for _, awaited in self.searches):
            self.release("stop")
        while self.searches:
            self.take_line()
        self.ping(wait=True)

    def interleave(self, generator):
        actions = {
            lambda: self.go(generator): 6,
            lambda: self.release("stop"): 3,
            lambda: self.release("ponderhit"): 3,
            lambda: self.setoption(generator): 3,
            lambda: self.send("ucinewgame"): 1,
            lambda: self.position(generator): 2,
            lambda: self.ping(wait=generator.random() < 0.5): 2,
        }
        self.sent.clear()
        count = generator.randint(2, MOST_COMMANDS)
        for action in generator.choices(list(actions), list(actions.values()), k=count):
            action()
            time.sleep(generator.choice(PAUSES))
        self.settle()


def test_every_go_gets_one_legal_move_and_every_isready_an_answer(device):
    with Engine() as engine:
        assert (
            engine.ask("setoption name GPU Hash value 1", f"setoption name Device value {device}")
            == []
        )
        client = Client(engine)
        for number in range(COUNT):
            try:
                client.interleave(random.Random(f"{SEED} {number}"))
            except Exception as error:
                error.add_note(f"in interleaving {number} of seed {SEED}: {client.sent}")
                raise
        engine.send("go infinite", "quit")
        assert engine.process.wait(HANG_SECONDS) == 0
