"""A match's running totals, and its report."""

from collections import Counter
from dataclasses import asdict, dataclass, field

from matches.adjudication import FAULTS, Termination
from matches.elo import PAIR_SCORES, SPRT_BOUND, Sprt, estimate_elo
from matches.engine import MATE_SCORE, Reply
from matches.workers import FinishedGame


@dataclass
class EngineTotals:
    name: str
    moves: int = 0
    seconds: float = 0
    longest_seconds: float = 0
    nodes: int = 0
    illegal_pvs: int = 0
    depths: Counter[int] = field(default_factory=Counter)
    faults: Counter[Termination] = field(default_factory=Counter)

    def add(self, reply: Reply) -> None:
        self.moves += 1
        self.seconds += reply.seconds
        self.longest_seconds = max(self.longest_seconds, reply.seconds)
        self.nodes += reply.nodes
        # Once a mate is found, engines race to their depth limit, which would swamp the mean.
        if reply.score is not None and abs(reply.score) < MATE_SCORE // 2:
            self.depths[reply.depth] += 1

    def summary(self) -> dict[str, object]:
        depth_sum = sum(depth * moves for depth, moves in self.depths.items())
        return {
            "name": self.name,
            "moves": self.moves,
            "mean_depth": round(depth_sum / max(self.depths.total(), 1), 2),
            "nps": round(self.nodes / self.seconds) if self.moves else 0,
            "mean_ms": round(1000 * self.seconds / max(self.moves, 1), 1),
            "longest_ms": round(1000 * self.longest_seconds, 1),
            "illegal_moves": self.faults[Termination.ILLEGAL_MOVE],
            "illegal_pvs": self.illegal_pvs,
            "crashes": self.faults[Termination.CRASH],
            "time_losses": self.faults[Termination.TIME_LOSS],
        }

    def line(self) -> str:
        return (
            "{name}: depth {mean_depth}, {nps:,} nodes/s, {mean_ms} ms a move "
            "(longest {longest_ms}); {illegal_moves} illegal moves, {illegal_pvs} illegal PVs, "
            "{crashes} crashes, {time_losses} losses on time"
        ).format_map(self.summary())


class Standings:
    """Results count whole pairs, for the first engine. Faults and speeds count every game."""

    def __init__(self, names: list[str], sprt: Sprt | None) -> None:
        self.engines = [EngineTotals(name) for name in names]
        self.pentanomial = [0] * len(PAIR_SCORES)
        self._sprt = sprt
        self._games: Counter[int] = Counter()  # by half points
        self._half_pairs: dict[int, int] = {}

    def add(self, game: FinishedGame) -> None:
        for totals, replies, pvs in zip(self.engines, game.replies, game.illegal_pvs, strict=True):
            totals.illegal_pvs += len(pvs)
            for reply in replies:
                totals.add(reply)
        if game.ending.termination in FAULTS:
            loser = 1 if game.half_points else 0
            self.engines[loser].faults[game.ending.termination] += 1
        other = self._half_pairs.pop(game.number // 2, None)
        if other is None:
            self._half_pairs[game.number // 2] = game.half_points
        else:
            self.pentanomial[other + game.half_points] += 1
            self._games.update([other, game.half_points])

    def has_faults(self) -> bool:
        return any(totals.faults or totals.illegal_pvs for totals in self.engines)

    def verdict(self) -> str | None:
        return self._sprt.verdict(self.pentanomial) if self._sprt else None

    def score_line(self) -> str:
        if not self._games:
            return "no finished pair"
        elo = estimate_elo(self.pentanomial)
        line = (
            f"{self._games.total()} games, +{self._games[2]} ={self._games[1]} -{self._games[0]}, "
            f"Elo {elo.value:+.1f} ({elo.low:+.1f} to {elo.high:+.1f}), pairs {self.pentanomial}"
        )
        if self._sprt:
            line += f", LLR {self._sprt.llr(self.pentanomial):+.2f} of {SPRT_BOUND:.2f}"
        return line + (f", {self.verdict()} accepted" if self.verdict() else "")

    def text(self) -> str:
        first, second = self.engines
        headline = f"{first.name} against {second.name}: {self.score_line()}"
        return "\n".join([headline, first.line(), second.line()])

    def summary(self) -> dict[str, object]:
        sprt = self._sprt and {
            **asdict(self._sprt),
            "llr": self._sprt.llr(self.pentanomial),
            "verdict": self.verdict(),
        }
        return {
            "games": self._games.total(),
            "wins": self._games[2],
            "draws": self._games[1],
            "losses": self._games[0],
            "pentanomial": self.pentanomial,
            "elo": asdict(estimate_elo(self.pentanomial)) if self._games else None,
            "sprt": sprt,
            "engines": [totals.summary() for totals in self.engines],
        }
