"""Stands in for `rookery analyse --file -`, with the answers that a test wants.

Its first argument is a script in JSON, whose "answers" give fields by the position's first two FEN
fields; any other position is level. At the end it tells on standard error what it was asked.
"""

import json
import sys

import chess


def answer(request, answers):
    fen, _, moves = request.partition(" moves ")
    board = chess.Board(fen, chess960=True)
    for move in moves.split():
        board.push_uci(move)
    row = {"fen": board.fen(), "score": {"cp": 0}, "wdl": [0, 1000, 0], "depth": 9, "pv": []}
    if board.is_checkmate():
        row["score"] = {"mate": 0}
    elif first := next(iter(board.legal_moves), None):
        row["pv"] = [first.uci()]
    return row | answers.get(" ".join(row["fen"].split()[:2]), {})


def main():
    script = json.loads(sys.argv[1])
    requests = []
    for line in sys.stdin:
        if len(requests) == script.get("dies_after"):
            print("out of luck", file=sys.stderr)
            sys.exit(script["status"])
        requests.append(line.strip())
        print(json.dumps(answer(requests[-1], script.get("answers", {}))), flush=True)
    print(json.dumps({"arguments": sys.argv[2:], "requests": requests}), file=sys.stderr)


main()
