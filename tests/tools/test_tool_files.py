"""The tools for matches and measurements leave the user's files whole."""

import subprocess

import chess.pgn
import pytest

from tool_support import run_tool, tool_command

BOOK = "6k1/5ppp/8/8/8/8/8/R5K1 w - - bm Ra8#;\n"


def match_flags(program, book):
    each = ["--each", f"cmd={program}", "option.Device=cpu", "depth=2"]
    return ["--engine", "name=a", "--engine", "name=b", *each, "--games=2", "--book", book]


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "book.epd"
    path.write_text(BOOK)
    return path


@pytest.mark.parametrize(
    "content",
    [BOOK.encode(), b"1. Buy milk\n", b"ROOKNNUE\2\0\0\0", '[Event "a"]\n'.encode("utf-16")],
    ids=["book", "notes", "network", "utf-16"],
)
def test_games_are_added_to_nothing_but_pgn(program, book, tmp_path, content):
    path = tmp_path / "mine"
    path.write_bytes(content)
    result = run_tool("match.py", *match_flags(program, book), "--pgn", path)
    assert (result.returncode, path.read_bytes()) == (1, content)
    assert "is not PGN" in result.stderr


def test_games_are_not_added_to_a_book_of_tags(program, book):
    book.write_text('[FEN "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"]\n')
    result = run_tool("match.py", *match_flags(program, book), "--pgn", book)
    assert (result.returncode, len(book.read_text().splitlines())) == (1, 1)
    assert "is the book" in result.stderr


@pytest.mark.parametrize("end", ["", "\n"])
def test_the_last_game_of_a_file_stays_apart_from_the_new_ones(program, book, tmp_path, end):
    path = tmp_path / "games.pgn"
    path.write_text(f'\ufeff[White "Tom"]\n\n1. e4 e5 *{end}')
    assert run_tool("match.py", *match_flags(program, book), "--pgn", path).returncode == 0
    with path.open() as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert sorted(game.headers["White"] for game in games) == ["Tom", "a", "b"]


@pytest.mark.parametrize(
    "command",
    [
        "match.py --engine cmd=x depth=1 --engine cmd=x depth=1 --book {}",
        "match.py --engine cmd=x depth=1 --engine cmd=x depth=1 --pgn {}",
        "ladder.py --engine x --up-to 700 --book {}",
        "time_to_depth.py x --book {}",
        "suite_bench.py {} --engine x",
        "speedup.py {} {}",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_report_does_not_go_into_a_file_that_the_tool_works_on(book, command):
    words = [word.format(book) for word in command.split()]
    with book.open("a") as output:
        result = subprocess.run(
            tool_command(*words), stdout=output, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (result.returncode, book.read_text()) == (1, BOOK)
    assert "standard output goes there too" in result.stderr
