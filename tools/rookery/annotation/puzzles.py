"""Writes --puzzles: the missed wins that have one solution, as the chapters of a Lichess study."""

from collections.abc import Callable

import chess

from rookery.annotation.consequences import LEVEL, is_winning
from rookery.annotation.engine import Answer
from rookery.annotation.game import move_number
from rookery.annotation.judgement import Review, Slip, numbered
from rookery.annotation.names import SIDE_TAGS, known_tag, sides_of
from rookery.annotation.records import Record

ANNOTATOR = "Rookery puzzles"
START = f'[Annotator "{ANNOTATOR}"]\n'.encode()


def is_own(record: Record) -> bool:
    return record.tag("Annotator") == ANNOTATOR


def is_puzzle(slip: Slip, answer: Answer) -> bool:
    """The best move wins, and no other leaves more than a level position."""
    side = slip.board.turn
    others = [score.pov(side) for score in (slip.after, *(line.score for line in answer.others))]
    return (
        bool(answer.others)
        and is_winning(slip.before.pov(side))
        and not any(score.is_mating() or score.centipawns > LEVEL for score in others)
    )


def puzzle_text(record: Record, slip: Slip) -> str:
    board = slip.board
    players = " - ".join(known_tag(record, tag) or tag for tag in SIDE_TAGS.values())
    tags = {
        "Event": f"{players}, move {board.fullmove_number}",
        "Site": known_tag(record, "Site") or "?",
        "Result": "*",
        "Variant": "Chess960" if board.chess960 else "From Position",
        "SetUp": "1",
        "FEN": board.fen(),
        "Orientation": chess.COLOR_NAMES[board.turn],
        "ChapterMode": "gamebook",
    }
    head = "".join(
        '[{} "{}"]\n'.format(name, value.replace("\\", "\\\\").replace('"', '\\"'))
        for name, value in tags.items()
    )
    # Only the first move is known to be the only one, so the rest of the line is a comment.
    line = numbered(slip.line, board.ply())
    played = f"{move_number(board.ply())} {board.san(slip.played)}"
    return (
        f"{head}\n{{{SIDE_TAGS[board.turn]} to play and win.}} {line[0]}\n"
        f"{{{' '.join(line)} ({slip.before}).\nThe game went {played} ({slip.after}).}} *\n\n"
    )


class PuzzleOutput:
    def __init__(self, write: Callable[[bytes], None], player: str | None) -> None:
        self.write = write
        self.player = player
        self.written: set[str] = set()

    def add(self, review: Review) -> None:
        record = review.game.record
        for index, slip in review.main.slips.items():
            is_wanted = slip.board.turn in sides_of(record, self.player)
            is_new = slip.board.epd() not in self.written
            if is_wanted and is_new and is_puzzle(slip, review.main.answers[index]):
                self.written.add(slip.board.epd())
                self.write(START + puzzle_text(record, slip).encode())
