"""The report's pictures, in SVG. Their colours are in report.css."""

import math

import chess
import chess.svg

from annotation.game import move_number
from annotation.judgement import Review, Slip

SQUARE = chess.svg.SQUARE_SIZE
BOARD = 8 * SQUARE
ARROW_HEAD = 20  # it is drawn beyond the end of the shaft
MOST_TICKS = 8
TICK_STEPS = (1, 2, 5, 10, 20, 50)  # in moves


def shared_definitions() -> str:
    """What every diagram refers to, so that it is in the file only once."""
    pieces = "".join(f'<g id="{letter}">{art}</g>' for letter, art in chess.svg.PIECES.items())
    dark_squares = "".join(
        "M{} {}".format(*corner(square)) + f"h{SQUARE}v{SQUARE}h-{SQUARE}z"
        for square in chess.SquareSet(chess.BB_DARK_SQUARES)
    )
    board = (
        f'<g id="squares"><rect class="light" width="{BOARD}" height="{BOARD}"/>'
        f'<path class="dark" d="{dark_squares}"/>{coordinates()}</g>'
    )
    heads = "".join(
        f'<marker id="{name}" class="{name}" markerWidth="3" markerHeight="3" refY="1.5" '
        'orient="auto"><path d="M0 0l2.5 1.5L0 3z"/></marker>'
        for name in ("played", "best")
    )
    return f'<svg id="shared" aria-hidden="true"><defs>{pieces}{board}{heads}</defs></svg>'


def corner(square: chess.Square) -> tuple[int, int]:
    return chess.square_file(square) * SQUARE, (7 - chess.square_rank(square)) * SQUARE


def coordinates() -> str:
    labels = []
    for index in range(8):
        x, y = corner(chess.square(index, index))
        labels.append(f'<text x="{x + SQUARE - 8}" y="{BOARD - 3}">{"abcdefgh"[index]}</text>')
        labels.append(f'<text x="2" y="{y + 11}">{index + 1}</text>')
    return f'<g class="coordinates">{"".join(labels)}</g>'


def arrow(move: chess.Move, name: str) -> str:
    (x, y), (end_x, end_y) = corner(move.from_square), corner(move.to_square)
    share = 1 - ARROW_HEAD / math.hypot(end_x - x, end_y - y)
    return (
        f'<path class="arrow {name}" d="M{x + SQUARE / 2} {y + SQUARE / 2}'
        f'l{(end_x - x) * share:.0f} {(end_y - y) * share:.0f}"/>'
    )


def diagram(slip: Slip) -> str:
    """The position before the move."""
    pieces = "".join(
        '<use href="#{}" x="{}" y="{}"/>'.format(piece.symbol(), *corner(square))
        for square, piece in slip.board.piece_map().items()
    )
    return (
        f'<svg class="board" viewBox="0 0 {BOARD} {BOARD}" role="img">'
        f'<title>{slip.board.fen()}</title><use href="#squares"/>{pieces}'
        f"{arrow(slip.played, 'played')}{arrow(slip.best, 'best')}</svg>"
    )


def ticks(first_ply: int, plies: int) -> str:
    moves = plies / 2
    step = next((step for step in TICK_STEPS if moves <= step * MOST_TICKS), int(moves) // 4)
    return "".join(
        f'<span style="left:{100 * index / plies:.1f}%">{move_number(ply).rstrip(".")}</span>'
        for index, ply in enumerate(range(first_ply, first_ply + plies - 1), 1)
        if ply % 2 == 0 and (ply // 2 + 1) % step == 0
    )


def graph(review: Review, labels: dict[int, str], links: dict[int, str]) -> str:
    """White's chances through the game. Dots and numbers are HTML, so that they do not stretch."""
    heights = [100 - answer.score.chances() for answer in review.answers]
    plies = len(heights) - 1
    curve = " ".join(f"{index},{height:.1f}" for index, height in enumerate(heights))
    dots = "".join(
        f'<a class="dot {slip.mark.name.lower()}" title="{labels[index]}"'
        + (f' href="#{links[index]}"' if index in links else "")
        + f' style="left:{100 * (index + 1) / plies:.1f}%;top:{heights[index + 1]:.1f}%"></a>'
        for index, slip in review.slips.items()
    )
    return (
        f'<div class="graph"><svg viewBox="0 0 {plies} 100" preserveAspectRatio="none" role="img" '
        f'aria-label="Winning chances, move by move"><polygon points="0,100 {curve} {plies},100"/>'
        f'<path d="M0 50H{plies}"/></svg>{dots}</div>'
        f'<div class="ticks">{ticks(review.first_ply, plies)}</div>'
    )
