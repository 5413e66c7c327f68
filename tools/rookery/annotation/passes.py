"""Decides which positions of a game deserve another search. See docs/guide/review.md."""

from collections.abc import Iterator

from rookery.annotation.engine import Answer, Choice
from rookery.annotation.judgement import (
    INACCURACY,
    MISTAKE,
    is_engines_choice,
    is_obvious,
    loss_of,
    mark_for,
    mark_of,
    scores_of,
    second_best_loss,
)
from rookery.annotation.lines import Line
from rookery.annotation.searcher import Searchers
from rookery.annotation.settings import Pass

# A little less than the least that is marked, since a deeper search may find the loss greater.
SUSPECT_LOSS = 0.8 * INACCURACY.least_loss
# What the second best move must lose in the quick pass, for the best to be a possible only move.
POSSIBLE_ONLY_MOVE_GAP = MISTAKE.least_loss

Answers = list[list[Answer]]  # for each line, an answer for each position
Place = tuple[int, int]  # the indices of a line and of a position in it


def moves_of(lines: list[Line]) -> Iterator[Place]:
    for number, line in enumerate(lines):
        yield from ((number, index) for index, move in enumerate(line.moves) if move)


def suspects(lines: list[Line], answers: Answers) -> Iterator[Place]:
    """The engine's own choice is among them, since it may have overlooked the same thing."""
    for number, index in moves_of(lines):
        scores = scores_of(lines[number], answers[number], index)
        if loss_of(*scores) >= SUSPECT_LOSS or mark_for(*scores):
            yield from ((number, index), (number, index + 1))


def possible_only_moves(lines: list[Line], answers: Answers, searchers: Searchers) -> list[Place]:
    """These are sought in the main line alone, where a player had to find them."""
    main = lines[0]
    found = [
        index
        for index in range(len(main.moves))
        if is_engines_choice(main, answers[0], index) and not is_obvious(main, index)
    ]
    glances = searchers[Pass.QUICK].ask(main.positions[index] for index in found)
    return [
        (0, index)
        for index, glance in zip(found, glances, strict=True)
        if second_best_loss(glance, main.side(index)) >= POSSIBLE_ONLY_MOVE_GAP
    ]


def deepen(lines: list[Line], answers: Answers, searchers: Searchers) -> None:
    """A deeper score may cast suspicion on the next move or the last, so this may take rounds."""
    wanted = {*suspects(lines, answers), *possible_only_moves(lines, answers, searchers)}
    while places := sorted(place for place in wanted if not answers[place[0]][place[1]].is_deep):
        deeper = searchers[Pass.DEEP].ask(lines[line].positions[index] for line, index in places)
        for (number, index), answer in zip(places, deeper, strict=True):
            answers[number][index] = answer._replace(is_deep=True)
        wanted = set(suspects(lines, answers))


def add_tries(line: Line, answers: list[Answer], searchers: Searchers) -> None:
    """The report has no engine, so every legal move in place of a mistake is judged now."""
    asked = []
    for index, board in enumerate(line.boards()):
        mark = mark_of(line, answers, index)
        if mark and mark is not INACCURACY and not answers[index].tries:
            ucis = [board.uci(move, chess960=True) for move in board.legal_moves]
            positions = map(line.positions[index].after, ucis)
            asked.append((index, ucis, searchers[Pass.QUICK].ask(positions)))
    for index, ucis, replies in asked:
        tries = (
            Choice(reply.score, (uci, *reply.pv[:1]))
            for uci, reply in zip(ucis, replies, strict=True)
        )
        answers[index] = answers[index]._replace(tries=tuple(tries))
