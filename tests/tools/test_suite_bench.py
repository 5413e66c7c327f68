"""The comparison on a suite. Rookery stands in for Stockfish, which is any UCI engine to it."""

from tool_support import run_tool

BACK_RANK = "6k1/5ppp/8/8/8/8/8/R5K1 w - -"


def test_both_sides_get_the_points_of_their_moves(program, tmp_path):
    suite = tmp_path / "suite.epd"
    suite.write_text(f'Two\n{BACK_RANK} c8 "9 4"; c9 "g1f1 a1a8";\n#\n2. {BACK_RANK} BM Ra8#;\n')
    engines = ["--engine", program, "--device", "cpu", "--stockfish", program, "--processes", 2]
    result = run_tool("suite_bench.py", suite, *engines, "--nodes", "1k")
    rows = [line.strip("| ").split(" | ") for line in result.stdout.splitlines()[2:]]
    assert [(row[0], row[1], row[4]) for row in rows] == [
        ("Rookery, cpu", "1,000", "50.0%"),
        ("Stockfish, 2 processes", "1,000", "50.0%"),
    ]


def test_a_position_with_nothing_to_score_is_refused(tmp_path):
    suite = tmp_path / "suite.epd"
    suite.write_text(f"{BACK_RANK}\n")
    result = run_tool("suite_bench.py", suite)
    assert result.returncode == 1
    assert "suite.epd:1: neither points nor a best move" in result.stderr
