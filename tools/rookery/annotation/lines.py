"""Plays through a game's lines, and words each of their positions as a request to the engine."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess

from rookery.annotation.game import BrokenGameError, Game, parse_move, start_position
from rookery.annotation.tokens import Kind, Token

# Writing a FEN costs Python more than this many moves cost the engine.
MIN_HISTORY = 30
# Well past the fifty-move rule, where earlier positions no longer matter.
MAX_HISTORY = 200
SHORTEST_THREEFOLD = 8  # in plies


class Position(NamedTuple):
    """Two with the same key get the same answer, however they were reached."""

    request: str
    history: int  # the number of moves in the request
    origin: Hashable  # the position after the last capture or pawn move
    since: str = ""  # the moves since then, which decide what would be a repetition

    def key(self) -> Hashable:
        return self.origin, self.since

    def after(self, uci: str) -> "Position":
        request = f"{self.request} {'' if self.history else 'moves '}{uci}"
        return Position(request, self.history + 1, self.origin, self.since + uci)


@dataclass
class Line:
    """The main line, or a side line from the position where it branches off."""

    start: chess.Board
    positions: list[Position]  # one for the start, and one after each move
    moves: list[chess.Move] = field(default_factory=list)
    ucis: list[str] = field(default_factory=list)  # as the engine writes them
    file_lines: list[int] = field(default_factory=list)  # where each move stands
    drawing_plies: set[int] = field(default_factory=set)  # after these a draw can be claimed
    ends_drawn: bool = False
    parent: tuple[int, int] | None = None  # the indices of a line, and of the move it replaces

    def side(self, index: int) -> chess.Color:
        return self.start.turn ^ bool(index % 2)

    def boards(self) -> Iterator[chess.Board]:
        """The same board, before each move in turn."""
        board = self.start.copy(stack=False)
        for move in self.moves:
            yield board
            board.push(move)


def is_drawn_by_rule(board: chess.Board) -> bool:
    if not board.halfmove_clock:
        return board.is_insufficient_material()
    return board.is_fifty_moves() or (
        board.halfmove_clock >= SHORTEST_THREEFOLD and board.is_repetition()
    )


def identity(board: chess.Board) -> Hashable:
    """Like a FEN without the move number, and much quicker to make."""
    pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    en_passant = board.ep_square if board.has_legal_en_passant() else None
    rights = board.turn, board.clean_castling_rights(), en_passant, board.halfmove_clock
    return pieces, board.occupied_co[chess.WHITE], rights


def without_history(board: chess.Board) -> Position:
    return Position(board.fen(), 0, identity(board))


class Walker:
    """Builds a line, move by move."""

    def __init__(self, line: Line, number: int) -> None:
        self.line = line
        self.number = number  # the line's index among the game's
        self.board = line.start.copy()
        self.is_broken = False

    def play(self, word: Token) -> None:
        board, line, last = self.board, self.line, self.line.positions[-1]
        move = parse_move(board, word)
        if not board.halfmove_clock:
            board.clear_stack()  # no earlier position can return, so none need be compared
        # One run serves chess and Chess960 alike, so castling is always "king takes rook".
        uci = board.uci(move, chess960=True)
        board.push(move)
        if is_drawn_by_rule(board):
            line.drawing_plies.add(len(line.moves))
        # To see repetitions, the engine needs the moves since the last capture or pawn move.
        if not move or last.history >= (MAX_HISTORY if board.halfmove_clock else MIN_HISTORY):
            position = without_history(board)
        elif board.halfmove_clock:
            position = last.after(uci)
        else:
            position = last.after(uci)._replace(origin=identity(board), since="")
        line.positions.append(position)
        line.moves.append(move)
        line.ucis.append(uci)
        line.file_lines.append(word.line)

    def branch(self, number: int) -> "Walker":
        """Begins a line in place of the last move."""
        line, start = self.line, self.board.copy()
        if line.moves:
            start.pop()
            index = len(line.moves) - 1
            side_line = Line(start, [line.positions[index]], parent=(self.number, index))
        else:
            side_line = Line(start, line.positions[:], parent=line.parent)
        walker = Walker(side_line, number)
        walker.is_broken = self.is_broken
        return walker


@dataclass
class Tree:
    """A game's main line, followed by any side lines."""

    lines: list[Line]
    faults: list[BrokenGameError]  # in side lines, which end there

    def requests(self) -> list[str]:
        return [position.request for line in self.lines for position in line.positions]

    def add_variation(self, main: Walker, variation: Token) -> None:
        walkers = [main]
        for token in variation.parts:
            if token.kind is Kind.OPEN:
                walkers.append(walkers[-1].branch(len(self.lines)))
                self.lines.append(walkers[-1].line)
            elif token.kind is Kind.CLOSE:
                walkers.pop()
            elif token.kind is Kind.MOVE and not walkers[-1].is_broken:
                try:
                    walkers[-1].play(token)
                except BrokenGameError as fault:
                    self.faults.append(fault)
                    walkers[-1].is_broken = True


def play_through(game: Game, notes: list[list[Token]] | None = None) -> Tree:
    """The side lines come from the notes, of which there is a list for each ply."""
    start = start_position(game.record)
    main = Walker(Line(start, [without_history(start)]), 0)
    tree = Tree([main.line], [])
    for index, ply in enumerate(game.plies):
        main.play(ply.word)
        for note in notes[index] if notes else ():
            tree.add_variation(main, note)
    is_drawn = len(game.plies) - 1 in main.line.drawing_plies
    main.line.ends_drawn = is_drawn and not game.is_decisive()
    return tree
