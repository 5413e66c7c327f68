"""Gives a record its structure: the main line's moves, each with the notes that follow it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import chess

from rookery.annotation.records import LINE_END, Record, tag_name, tag_value, white_move_number
from rookery.annotation.spelling import TAG_START, readings
from rookery.annotation.tokens import Kind, Token
from rookery.text import readable

# Values of the Variant tag, in lower case and without punctuation.
STANDARD_NAMES = {"", "standard", "chess", "classical", "normal", "fromposition"}
CHESS960_NAMES = {"chess960", "960", "fischerandom", "fischerrandom", "frc", "dfrc", "freestyle"}
STRAYS = {
    Kind.BAD_TAG: 'a tag is malformed; the form is [Name "value"]',
    Kind.UNCLOSED_COMMENT: "a comment is never closed",
}
# A game cannot be read with two values for one of these.
SET_UP_TAGS = ("fen", "variant")
# No game can be this long, since 75 moves without a capture or a pawn move end it.
MAX_PLIES = 20_000
DECISIVE = re.compile(r"1\W+0|0\W+1")
HOW_TO_PART = "if a new game begins here, put a result or * before it"
SHOWN_LENGTH = 30
SHOWN_FAULT_LENGTH = 200


class BrokenGameError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


@dataclass
class Ply:
    lead: list[Token]  # the move number, if it was written
    word: Token
    notes: list[Token] = field(default_factory=list)  # glyphs, comments, variations and spaces


@dataclass
class Game:
    record: Record
    head: list[Token]  # up to the last tag or title
    plies: list[Ply]
    rest: list[Token]  # between the last ply's notes and the result
    tail: list[Token]  # from the result on
    newline: str

    def is_decisive(self) -> bool:
        results = [self.record.tag("Result"), *(token.text for token in self.tail[:1])]
        return any(DECISIVE.fullmatch(result) for result in results)


def quoted(text: str) -> str:
    return repr(readable(text[:SHOWN_LENGTH]))


def group_variations(tokens: list[Token]) -> Iterator[Token]:
    """Makes one token of each variation."""
    depth = start = 0
    for index, token in enumerate(tokens):
        if token.kind is Kind.OPEN:
            start = start if depth else index
            depth += 1
        elif token.kind is Kind.CLOSE:
            if not depth:
                raise BrokenGameError(token.line, "a ')' closes no variation")
            depth -= 1
            if not depth:
                yield Token(Kind.VARIATION, "", token.line, tuple(tokens[start : index + 1]))
        elif not depth:
            yield token
    if depth:
        raise BrokenGameError(tokens[start].line, "a variation is never closed")


def check_tag(record: Record, token: Token) -> None:
    if TAG_START.search(token.text, 1):  # it has lost its closing quote, and run on into the next
        raise BrokenGameError(token.line, STRAYS[Kind.BAD_TAG])
    name = tag_name(token)
    if name in SET_UP_TAGS and tag_value(token) != record.tag(name):
        raise BrokenGameError(token.line, f"the tag {quoted(name)} has two different values")


def head_size_of(record: Record) -> int:
    head_size, in_head = 0, True
    for index, token in enumerate(record.tokens):
        if token.kind in STRAYS:
            raise BrokenGameError(token.line, STRAYS[token.kind])
        if token.kind is Kind.TAG:
            check_tag(record, token)
        in_head = in_head and token.kind is not Kind.RESULT
        if in_head and token.kind in (Kind.TAG, Kind.BOM, Kind.PROSE):
            head_size = index + 1
    return head_size


def written_number(ply: Ply) -> int | None:
    return next(filter(None, map(white_move_number, ply.lead)), None)


def check_is_one_game(game: Game) -> None:
    """Moves that are legal by chance must not make one game of two, or a game of half a one."""
    numbers = [written_number(ply) for ply in game.plies]
    if 1 in numbers[2:]:
        line = game.plies[numbers.index(1, 2)].word.line
        raise BrokenGameError(line, f"the move numbers start again; {HOW_TO_PART}")
    if game.record.tags or not game.plies:
        return
    if numbers[0] not in (None, 1):
        reason = f"a game without a FEN tag begins at move {numbers[0]}"
        raise BrokenGameError(game.plies[0].word.line, reason)
    for index in range(2, len(game.plies), 2):
        before, ply = game.plies[index - 1 : index + 1]
        is_bare = all(note.kind is Kind.SPACE for note in (*before.notes, *ply.lead))
        if is_bare and ply.word.line > before.word.line + 1:
            reason = f"a move without a number follows a blank line; {HOW_TO_PART}"
            raise BrokenGameError(ply.word.line, reason)


def parse_game(record: Record) -> Game:
    head_size = head_size_of(record)
    if record.plies > MAX_PLIES:
        reason = f"the main line is longer than the limit of {MAX_PLIES} plies"
        raise BrokenGameError(record.first_line(), reason)
    line_end = LINE_END.search(record.text())
    game = Game(record, record.tokens[:head_size], [], [], [], line_end[0] if line_end else "\n")
    for token in group_variations(record.tokens[head_size:]):
        if game.tail or token.kind is Kind.RESULT:
            game.tail.append(token)
        elif token.kind is Kind.MOVE:
            game.plies.append(Ply(game.rest, token))
            game.rest = []
        elif game.rest or token.kind is Kind.NUMBER or not game.plies:
            game.rest.append(token)
        else:
            game.plies[-1].notes.append(token)
    check_is_one_game(game)
    return game


def position_fault(board: chess.Board) -> str | None:
    """Other oddities, such as nine pawns, occur in composed positions and can be searched."""
    for side in chess.COLORS:
        if len(board.pieces(chess.KING, side)) != 1:
            return f"{chess.COLOR_NAMES[side].title()} does not have exactly one king"
    if board.pawns & chess.BB_BACKRANKS:
        return "a pawn stands on the first or last rank"
    return "the side that is not to move is in check" if board.was_into_check() else None


def start_position(record: Record) -> chess.Board:
    line = record.first_line()
    variant = record.tag("Variant")
    name = re.sub(r"[\W_]", "", variant.lower())
    if name not in STANDARD_NAMES | CHESS960_NAMES:
        raise BrokenGameError(line, f"the variant {quoted(variant)} is not chess or Chess960")
    fen = record.tag("FEN").strip()
    if not fen:
        return chess.Board()
    try:
        board = chess.Board(fen, chess960=True)
    except ValueError as error:
        reason = f"the FEN tag is not understood: {str(error)[:SHOWN_FAULT_LENGTH]}"
        raise BrokenGameError(line, reason) from None
    if fault := position_fault(board):
        raise BrokenGameError(line, f"in the FEN tag, {fault}")
    names_rook_files = re.search("[A-Ha-h]", "".join(fen.split()[2:3]))
    if name in CHESS960_NAMES or names_rook_files or board.chess960_pos() is not None:
        return board
    return chess.Board(fen)


def parse_spelling(board: chess.Board, word: str) -> chess.Move:
    *likelier, last = readings(word)
    for san in likelier:
        with suppress(chess.IllegalMoveError):
            return board.parse_san(san)
    return board.parse_san(last)


def parse_move(board: chess.Board, word: Token) -> chess.Move:
    try:
        move = parse_spelling(board, word.text)
    except chess.IllegalMoveError:
        reason = "is illegal"
    except chess.AmbiguousMoveError:
        reason = "is ambiguous"
    except ValueError:
        raise BrokenGameError(word.line, f"{quoted(word.text)} is not a move") from None
    else:
        if move or not board.is_check():
            return move
        reason = "is a null move in check"
    raise BrokenGameError(
        word.line, f"{move_number(board.ply())} {readable(word.text[:SHOWN_LENGTH])} {reason}"
    )


def move_number(ply: int) -> str:
    """Such as "12." or "12...", for a count of plies from White's first move."""
    return f"{ply // 2 + 1}{'...' if ply % 2 else '.'}"
