"""The comparison of the annotator's marks with another engine's."""

import json
import subprocess
from collections import Counter

from annotate_support import SCHOLARS_MATE, by_ply, run_fixture  # noqa: F401
from review_agreement import pairs_of_marks, summary
from rookery.annotation.engine import Choice
from tool_support import tool_command


def test_both_shares_are_counted(run):
    [game] = run("1. e4 e5 2. d4 d5 *", by_ply(0, -200, 0, -200)).games
    theirs = by_ply(0, -120, -120, -400, 0)
    pairs = Counter(pairs_of_marks(game, lambda board: Choice(theirs(board), ())))
    assert summary(pairs).splitlines() == [
        "Moves: 4",
        "Our ?? that the judge marks ? or ??: 2 of 3 (66.7%)",
        "The judge's ?? that we mark ? or ??: 1 of 2 (50.0%)",
    ]


def test_a_real_judge_agrees_that_allowing_mate_is_a_blunder(run, program, tmp_path):
    games = run(SCHOLARS_MATE, by_ply(0, 0, 0, 0, 0, 0, 900)).games
    path = tmp_path / "review.json"
    path.write_text(json.dumps({"games": games}))
    command = [*tool_command("review_agreement.py"), path, "--judge", program, "--nodes", "2k"]
    assert "the judge marks ? or ??: 1 of 1" in subprocess.check_output(command, text=True)
