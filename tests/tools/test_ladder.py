"""The ladder of UCI_Elo levels."""

import re

from tool_support import run_tool


def test_a_step_is_played_and_printed_as_a_table_row(program, tmp_path):
    book = tmp_path / "book.epd"
    book.write_text("6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1\n")  # whoever has White mates at once
    result = run_tool("ladder.py", "--engine", program, "--up-to=700", "--book", book)
    assert result.returncode == 0, result.stderr
    (row,) = result.stdout.splitlines()[2:]
    assert re.fullmatch(r"\| Rookery 700 \| Rookery 500 \| \+30 =0 -30 \| .0 \(.*\) \|", row)


def test_a_match_that_fails_ends_the_ladder():
    result = run_tool("ladder.py", "--engine", "/no/such/engine", "--up-to=700")
    assert result.returncode == 1
    assert "/no/such/engine" in result.stderr
    assert "Rookery 700" not in result.stdout


def test_a_missing_stockfish_is_refused_before_any_game():
    result = run_tool("ladder.py", "--engine", "/no/such/engine", "--stockfish", "/no/such/fish")
    assert (result.returncode, result.stdout) == (1, "")
    assert "/no/such/fish" in result.stderr
