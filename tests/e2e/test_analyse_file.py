"""`analyse --file`: what it reads, what it writes, and how it streams."""

import contextlib
import csv
import io
import json
import os
import pty
import random
import signal
import subprocess

import chess
import pytest
from driver import HANG_SECONDS, NO_GPU, PROGRAM, run

ITALIAN = "r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4"
BACK_RANK = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"  # Ra8#
MATE_IN_TWO = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"
MATED = "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1"
NO_KING = "8/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
BACK_RANK_EPD = BACK_RANK.removesuffix(" 0 1")
MAX_LINE_BYTES = 65536


def command(*flags, device="cpu", form="jsonl"):
    words = ["analyse", "--file", "-", "--device", device, "--format", form, *flags]
    return [PROGRAM, *map(str, words)]


def analyse(data, *flags, **choices):
    """Returns the status, the output (rows, if it is JSON) and standard error."""
    result = subprocess.run(
        command(*(flags or ["--depth", 1]), **choices),
        input=data.encode() if isinstance(data, str) else data,
        capture_output=True,
        timeout=HANG_SECONDS,
        check=False,
    )
    print(result.stderr.decode())  # pytest shows it if the test fails
    output = result.stdout.decode()
    if "form" not in choices:
        output = [json.loads(line) for line in output.splitlines()]
    return result.returncode, output, result.stderr.decode()


@contextlib.contextmanager
def started(*flags, **choices):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command(*flags, **choices), text=True, bufsize=1, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def random_fens(count):
    chance, board, fens = random.Random(3), chess.Board(), []
    while len(fens) < count:
        if board.is_game_over() or board.ply() > 60:
            board.reset()
        board.push(chance.choice(list(board.legal_moves)))
        fens.append(board.fen())
    return fens


def without_lines(rows):
    return [row | {"line": None} for row in rows]


@pytest.mark.parametrize("multipv", [1, 3])
def test_an_answer_depends_on_nothing_but_its_position(device, multipv):
    fens = [*random_fens(70), MATED, NO_KING, MATE_IN_TWO]
    limits = ["--nodes", 600, "--multipv", multipv]
    _, forward, _ = analyse("\n".join(fens), *limits, "--threads", 1, device=device)
    others = ["--threads", 3, "--batch-size", 2]
    status, backward, _ = analyse("\n".join(fens[::-1]), *limits, *others, device=device)
    assert status == 1
    assert [row["line"] for row in backward] == list(range(1, len(fens) + 1))
    assert without_lines(forward) == without_lines(backward[::-1])
    assert (forward[-3]["score"], forward[-3]["pv"]) == ({"mate": 0}, [])
    for fen, row in zip(fens[:-3], forward, strict=False):
        board = chess.Board(fen)
        assert row["fen"] == fen
        assert len({line["move"] for line in row["lines"]}) == min(
            multipv, board.legal_moves.count()
        )
        for line in row["lines"]:
            board.variation_san(map(chess.Move.from_uci, line["pv"]))  # raises if it is illegal


def test_a_file_gives_what_an_argument_gives():
    single = run(
        "analyse", "--device=cpu", "--threads=1", "--format=jsonl", "--nodes=5000", ITALIAN
    )
    assert analyse(ITALIAN, "--nodes", 5000)[1] == [json.loads(single.stdout)]


@pytest.mark.parametrize(
    ("flags", "count", "way"),
    [
        (["--depth", 4], 1, "a warp to each"),
        (["--depth", 30], 1, "one after another"),
        (["--depth", 30], 128, "a warp to each"),
        (["--depth", 30, "--parallel", "positions"], 1, "a warp to each"),
        (["--depth", 4, "--parallel", "search"], 1, "one after another"),
        (["--movetime", 20], 2, "one after another"),
        (["--depth", 3, "--multipv", 9], 1, "one after another"),
    ],
)
def test_few_deep_positions_get_the_whole_device(device, flags, count, way):
    status, rows, errors = analyse(f"{BACK_RANK}\n" * count, *flags, device=device)
    assert (status, [row["san"] for row in rows]) == (0, ["Ra8#"] * count)
    if device == "cpu" and "search" not in flags:
        way = "a thread to each"
    assert f" on {device}, {way}" in errors


def test_moves_after_a_fen_are_played_and_remembered(device):
    lost = "7k/8/8/8/8/8/qr6/6NK w - - 0 1"
    shuffle = "g1f3 h8g8 Ng1 Kh8 g1f3 h8g8 f3g1 g8h8 g1f3 h8g8"
    text = f"{lost} moves {shuffle}\nstartpos moves e4 e5 Ke3\n"
    _, (repeating, illegal), _ = analyse(text, "--depth", 4, device=device)
    assert repeating["fen"] == "6k1/8/8/8/8/5N2/qr6/7K w - - 10 6"
    assert (repeating["bestmove"], repeating["score"]) == ("f3g1", {"cp": 0})
    assert illegal["error"] == "illegal move Ke3 at ply 3"


def test_moves_may_be_numbered():
    games = ["e4 e5 Nf3", "1. e4 e5 2. Nf3", "1.e4 1...e5 2.Nf3", "1. e4 ... e5 2. Ke3"]
    _, (*rows, illegal), _ = analyse("".join(f"startpos moves {game}\n" for game in games))
    expected = "rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2"
    assert [row["fen"] for row in rows] == [expected] * 3
    assert illegal["error"] == "illegal move Ke3 at ply 3"


def test_rights_that_only_chess960_allows_point_to_the_flag():
    _, _, errors = analyse("4k3/8/8/8/8/8/8/1K5R w K -\n4k3/8/8/8/8/8/8/4K3 w K -")
    with_rook, without_rook = errors.splitlines()[:2]
    assert with_rook.endswith("castling rights: K (Chess960 needs --chess960)")
    assert without_rook.endswith("castling rights: K")


def test_chess960_castling(device):
    fen = "4rkr1/4p1p1/8/8/8/8/8/5K1R w K - 0 1"  # no other move mates
    _, (row,), _ = analyse(fen, "--depth", 2, "--chess960", device=device)
    assert (row["fen"], row["bestmove"], row["san"]) == (fen, "f1h1", "O-O#")


A, B = ITALIAN, BACK_RANK
SAME_TWO_POSITIONS = {
    "windows": f"\ufeff{A}\r\n\r\n\ufeff{B}\r\n",
    "old mac": f"{A}\r{B}\r",
    "comments": f"# FEN\n  {A}  # Giuoco Piano\n\n```\n{B} ; mate\n#{A}",
    "spaces": A.replace(" ", " \t ") + "\n" + B.replace(" ", "\u00a0").replace("-", "\u2013"),
    "quotes": f"\"{A}\",\n'{B}'\n",
    "curly quotes": f"\u201c{A}\u201d\n`{B}`\n",
    "tags": f'[SetUp "1"]\n[FEN "{A}"]\n\n[FEN "{B}"]',
    "commands": f"position fen {A}\nFEN: {B}\n",
    "epd": f'{A[:-4]} hmvc 4; fmvn 4;\n{B[:-8]} c0 "a; b"; D1 17\n',
    "labelled": f"{A} [0.5]\n{B} | 900 | 1.0\n",
    "commas": f'n,Fen,note\n1,"{A}","a ""b"",\n\nc"\n,,\n2, {B} ,\n',
    "semicolons": f"sep=;\nnote;FEN\n0,5;{A}\nnote;FEN\n1,5;{B}\n",
    "tabs": f"\tfen\n\t{A}\n\t{B}\t\n",
    "one column": f"fen\n{A}\n{B}\n",
    "no header": f"{A},0.3\n{B[:-4]}\t250\n",
    "a cell called fen": f"kind,FEN\nfen,{A}\nfen,{B}\n",
    "title": f"My puzzles, 1/2/2024\n=====\nFrom https://example.org/a/b/c/d\n\n{A}\n{B}\n",
    "numbered title": f"1. Openings\n{A}\n{B}\n2 positions\n",
    "title like a header": f"Name, date\nby Tom\n{A}\n{B} ; a, b\n",
    "title above a table": f"Report,,\nName,Tom\nDate,2024\n,,\nid,FEN,Elo\n,,-\na,{A},1\nb,{B},2",
    "totals": f"id;FEN;Elo\na;{A};1\nSubtotal;;1\nb;{B};2\nGrand Total;2;3\n;;3\n(2 rows)\n",
    "position as a rank": f"Position,Stellung\n1,{A}\n2,{B}\n",
    "repeated header": f"Name,Position\na,{A}\nName,Position\nb,{B}\n",
    "markdown": f"| Name | FEN |\n|:--|---|\n| a | `{A}` |\n| b | {B} |\n",
    "numbered": f"1. {A}\n2.{B}\n",
    "numbered with signs": f"#1 {A}\n#2r{B[1:]}\n(2) - FEN: {B}\n",
    "bullets": f"- {A}\n// {A}\n\u2022 {B}\n",
    "named": f"Position 1: {A}\nBack rank - {B}\n",
    "note of two lines": f'{A},"a\nb"\n2,{B},"c\nd"\n',
    "utf-16-le": f"\ufeff# \u0a0d\r\n{A}\r\n{B}".encode("utf-16-le"),
    "utf-16-be": f"\ufeff{A}\n{B}\n".encode("utf-16-be"),
    "longest line": f"{A:{MAX_LINE_BYTES}}\n{B}",
}


@pytest.mark.parametrize("name", SAME_TWO_POSITIONS)
def test_files_as_people_have_them(name):
    status, rows, errors = analyse(SAME_TWO_POSITIONS[name])
    assert (status, [row.get("fen") for row in rows]) == (0, [A, B])
    assert "rookery:" not in errors


@pytest.mark.parametrize(
    "header",
    [
        "id,FEN",
        "Name,FEN",
        "Puzzle ID,FEN",
        "Name,Position",
        "id,FEN string",
        "Title,start_fen",
        "Name,Stellung",
        '"Puzzle\nID",FEN',
        "Nom,Diagramme",
        "",
    ],
)
@pytest.mark.parametrize(
    ("cell", "name"), [("#1 mate", "#1 mate"), ('"a\nb"', "a b"), ('"a""\r\n\nb"', 'a"  b')]
)
def test_every_row_keeps_its_id(header, cell, name):
    status, rows, _ = analyse(f"{header}\n{cell},{A}\nfoo,{B}\n")
    assert (status, [(row["id"], row["fen"]) for row in rows]) == (0, [(name, A), ("foo", B)])


def test_the_plainest_names_choose_the_columns():
    _, (row,), _ = analyse(f"No.,Position,Name,FEN,Puzzle ID\n1,{A},mate,{B},007\n")
    assert (row["id"], row["fen"]) == ("007", B)
    status, (row,), errors = analyse(f"Description,FEN\n{'x' * 300},{B}\n")
    assert (status, row["fen"], "id" in row) == (0, B, False)
    assert "the id is longer" in errors


@pytest.mark.parametrize(
    ("text", "bad_lines"),
    [
        (f"Title\n{A[:20]} w - - 0 1\n{B}", [2]),
        (f"Title\nstartpos moves e5\n{B}", [2]),
        (f"Title\nName,Position\na,oops\nb,\nc,{B}", [3, 4]),
        (f"Name,Stellung\na,oops\nc,{B}", [2]),
        (f"Name,FEN\nc,{B}\nstart position,oops\nTotal recall,\n#3,8/8 w - -", [3, 4, 5]),
        ("Dear Tom,\nthis is a letter.", [1, 2]),
        ("text\n" * 40 + B, list(range(1, 41))),
    ],
    ids=["board", "moves", "table", "unnamed column", "totals", "no position", "no title"],
)
def test_a_bad_row_is_not_taken_for_a_title_a_header_or_a_total(text, bad_lines):
    status, rows, _ = analyse(text)
    assert (status, [row["line"] for row in rows if "error" in row]) == (1, bad_lines)
    assert [row["fen"] for row in rows if "fen" in row] == [B] * text.count(B)


def test_a_sender_that_waits_gets_an_error_for_what_might_be_a_title():
    with started() as process:
        process.stdin.write("oops\n")
        assert json.loads(process.stdout.readline()) == {"line": 1, "error": "not a FEN: 'oops'"}


@pytest.mark.parametrize(
    "operations",
    ['BM Ra8#; ID "x";', 'Id "x"; Dm 1;', 'AM Kf1; id "x"', '; bm: Ra8; id="x";'],
)
def test_operations_in_any_case_are_scored(operations):
    _, (row,), _ = analyse(f"{BACK_RANK_EPD} {operations}", "--depth", 2)
    assert (row["id"], row["solved"]) == ("x", True)


def test_castling_files_are_not_taken_for_operations():
    board = "2rkr3/8/8/8/8/8/8/2RKR3 w"
    _, rows, _ = analyse(
        f"{board} CE - 0 1\n{board} ce -\n{board} CE -35;", "--chess960", "--depth=1"
    )
    assert [row["fen"].split()[2] for row in rows] == ["KQ", "kq", "-"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_ids_are_text_in_any_encoding(encoding):
    ids = ["007", "Réti \u2013 1921", "#3", 'a "b", c']
    table = io.StringIO()
    csv.writer(table).writerows([["ID", "fen"], *([name, B] for name in ids)])
    assert [row["id"] for row in analyse(table.getvalue().encode(encoding))[1]] == ids


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_damaged_utf16_costs_only_its_own_line(encoding):
    text = f'\ufeff{A}\ud83d\n{B} id "\U0001f600";\n\udc00{A}\n{A}\n{B}'
    _, rows, errors = analyse(text.encode(encoding, "surrogatepass")[:-1])
    assert [row.get("fen") for row in rows] == [None, B, None, A, None]
    assert rows[1]["id"] == "\U0001f600"
    assert errors.count(f"the line is neither UTF-8 nor UTF-16{encoding[-2:].upper()}") == 3


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (NO_KING, "Black has no king"),
        (f"{A} e2e4", "unexpected text after the FEN: 'e2e4'"),
        (f'{BACK_RANK_EPD} id "x; bm Ra8;', "a quote is not closed"),
        (f'{BACK_RANK_EPD} id "{"x" * 256}";', "the id is longer than 255 bytes"),
        (f"{BACK_RANK_EPD} hmvc x;", "hmvc: 'x' is not a whole number"),
        (f"{A}\0", "the line has a zero byte: is it text?"),
        (f"{A:{MAX_LINE_BYTES + 1}}", "the line is longer than 65536 bytes"),
        ('[Event "?"]', "this is PGN: rookery-annotate analyses whole games"),
    ],
    ids=lambda text: text[-20:].replace("\0", ""),
)
def test_a_bad_line_gets_an_error_in_its_place(tmp_path, bad, reason):
    path = tmp_path / "positions.epd"
    path.write_text(f"{A}\n\n{bad}\n{B}\n")
    result = run("analyse", "--file", path, "--device", "cpu", "--depth", 1, "--format", "jsonl")
    first, error, last = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, first["fen"], last["fen"], last["line"]) == (1, A, B, 4)
    assert error == {"line": 3, "error": reason}
    assert result.stderr.startswith(f"rookery: {path}:3: {reason}\n")


def test_a_stray_quote_in_a_table_costs_one_row():
    _, rows, _ = analyse(f'id,fen,note\na,{A},"oops\nb,{B},\nc\nd,{A},"end')
    assert [(row["line"], row.get("id"), row.get("error")) for row in rows] == [
        (2, None, "a quote is not closed"),
        (3, "b", None),
        (4, "c", "the row ends before its FEN column"),
        (5, None, "a quote is not closed"),
    ]


@pytest.mark.parametrize(
    ("data", "hint"),
    [
        (f'[Event "?"]\n[FEN "{A}"]\n\n4. c3 *\n', "rookery-annotate"),
        ("1. e4 e5\n2. Nf3 *\n", "rookery-annotate"),
        ('My games\n\n[Event "?"]\n\n1. e4 *\n', "rookery-annotate"),
        (b"PK\3\4\x14\0", "unpack"),
    ],
    ids=["tags", "moves", "title", "zip"],
)
def test_another_kind_of_file_is_refused_once(data, hint):
    status, (row,), errors = analyse(data, "--shard", "2/2")
    assert status == 1
    assert hint in row["error"]
    assert hint in errors


@pytest.mark.parametrize(("path", "reason"), [("absent", "No such file"), (".", "Is a directory")])
def test_a_file_that_cannot_be_read(tmp_path, path, reason):
    result = run("analyse", "--file", path, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{path}: {reason}" in result.stderr


def test_lichess_puzzles_stand_one_move_early():
    early = "7k/5p1p/5PpP/8/8/8/8/RR4K1 b - - 0 1"
    header, puzzle = "PuzzleId,FEN,Moves,Rating\n", f"00008,{early},h8g8 b1b8,600\n"
    _, (row, _), errors = analyse(header + 2 * puzzle)
    assert (row["id"], row["fen"]) == ("00008", early)
    assert errors.count("--puzzles") == 1
    for text in (header + puzzle, puzzle):
        _, (row,), errors = analyse(text, "--puzzles", "--depth", 2)
        assert (row["id"], row["fen"]) == ("00008", "6k1/5p1p/5PpP/8/8/8/8/RR4K1 w - - 1 2")
        assert row["solved"]  # by either rook


def test_a_suite_gets_a_score():
    mate_in_two = MATE_IN_TWO.removesuffix(" 0 1")
    suite = [
        (f"{BACK_RANK_EPD} bm Kf1, Ra1-a8+;", True, None),
        (f"{BACK_RANK_EPD} bm Kf1;", False, None),
        (f"{BACK_RANK_EPD} am Ra8#;", False, None),
        (f"{BACK_RANK_EPD} am Kf1; dm 1;", True, None),
        (f'{mate_in_two} bm #3; 00:00; see "Tries;', True, None),
        (f"{mate_in_two} bm #1;", False, None),
        (f"{mate_in_two}; 00'40\" (solver); bm #-2;", False, None),
        (f'{BACK_RANK_EPD} bm Kf1; c0 "Kf1=10, Ra8#=3";', False, 3),
        (f'{BACK_RANK_EPD} c8 "4 10"; c9 "g1f1 a1a8";', None, 10),
        (f'{BACK_RANK_EPD} c7 "Kf1"; c8 "10";', None, 0),
        (f'{BACK_RANK_EPD} bm Qa8; c0 "a=b";', None, None),
    ]
    text = "\n".join(line for line, _, _ in suite)
    status, rows, errors = analyse(text, "--depth", 8)
    assert [(row.get("solved"), row.get("points")) for row in rows] == [x[1:] for x in suite]
    score = (
        "Solved: 3 of 8 (37.5%)\nMates of any length: 3 of 4 (75.0%)\nPoints: 13 of 30 (43.3%)\n"
    )
    assert status == 0
    assert score in errors
    assert ":11: not scored: 'Qa8' is not one legal move" in errors
    assert analyse(text, "--depth", 8, form="text")[1].endswith(score)


def test_the_formats_agree():
    text = f'{A[:-4]} id "a \\"b\\";";\n{NO_KING}\n{MATE_IN_TWO}\n{MATED}\n'
    limit = ["--depth", 8]
    quiet, error, mate, _ = analyse(text, *limit)[1]
    table = list(csv.DictReader(analyse(text, *limit, form="csv")[1].splitlines()))
    assert all(None not in row and None not in row.values() for row in table)
    assert table[0]["id"] == quiet["id"] == 'a "b";'
    assert (int(table[0]["cp"]), table[0]["pv"].split()) == (quiet["score"]["cp"], quiet["pv"])
    assert [int(table[0][key]) for key in ("win", "draw", "loss")] == quiet["wdl"]
    assert [row["mate"] for row in table] == ["", "", "2", "0"]
    assert table[1]["error"] == error["error"]

    epd = analyse(text, *limit, form="epd")[1]
    records = epd.splitlines()
    assert records.pop(1) == "# line 2: error: Black has no king"
    first, second, third = (chess.Board.from_epd(record)[1] for record in records)
    assert (first["acd"], first["ce"], first["id"]) == (8, quiet["score"]["cp"], quiet["id"])
    assert [move.uci() for move in first["pv"]] == quiet["pv"]
    assert (second["dm"], second["ce"], third["ce"]) == (2, 32764, -32767)
    assert [row["fen"] for row in analyse(epd)[1]] == [quiet["fen"], mate["fen"], MATED]

    listed = analyse(text, *limit, form="text")[1].splitlines()
    assert listed[1].split() == ["2", "error:", *error["error"].split()]
    assert listed[2].split()[:6] == ["3", "depth", "8", "#2", "1.", mate["san"]]


def test_ids_stay_text_in_a_spreadsheet():
    guarded = ["=1+1", "+x", "-x", "@x", "007", "1e5", "3-4", "1.10", "1" * 16, "'x"]
    plain = ["12", "0", "WAC.001", "00sHx"]
    text = "".join(f'{BACK_RANK_EPD} id "{name}";\n' for name in guarded + plain)
    rows = csv.DictReader(analyse(text, form="csv")[1].splitlines())
    assert [row["id"] for row in rows] == [f"'{name}" for name in guarded] + plain


def test_shards_make_up_the_whole():
    text = "fen\n" + "\n# a comment\n".join([*random_fens(9), NO_KING])
    whole = analyse(text)[1]
    for index in range(3):
        assert analyse(text, "--depth", 1, "--shard", f"{index + 1}/3")[1] == whole[index::3]


@pytest.mark.parametrize("depth", [3, 30])
def test_a_slow_pipe_is_answered_line_by_line(device, depth):
    with started("--depth", depth, device=device) as process:
        for number, (text, key) in enumerate([(f"{B}\r\n", "pv"), ("x\n", "error")] * 2, 1):
            process.stdin.write(text)
            row = json.loads(process.stdout.readline())
            assert (row["line"], key in row) == (number, True)
        process.stdin.close()
        assert process.wait(HANG_SECONDS) == 1


def test_a_long_line_is_refused_before_it_ends():
    with started() as process:
        print("x" * (MAX_LINE_BYTES + 1), end="", file=process.stdin, flush=True)
        assert "longer than" in process.stdout.readline()


def test_an_interruption_keeps_what_is_finished(device):
    flags = ["--depth", 100, "--parallel", "positions", "--threads", 2, "--batch-size", 1]
    with started(*flags, device=device) as process:
        process.stdin.write(f"{B}\n{A}\n")  # the second would never end
        assert json.loads(process.stdout.readline())["line"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_SECONDS) == 130
        assert process.stdout.read() == ""
        assert "everything before line 2 is answered" in process.stderr.read()


@pytest.mark.parametrize("sink", ["full disk", "closed pipe"])
def test_output_that_cannot_be_written_ends_an_open_input(sink):
    unread, output = os.pipe()
    os.close(unread)
    with (
        open("/dev/full" if sink == "full disk" else os.dup(output), "w") as stdout,
        subprocess.Popen(command("--depth", 1), stdin=subprocess.PIPE, stdout=stdout) as process,
    ):
        os.write(process.stdin.fileno(), f"{A}\n".encode())
        assert process.wait(HANG_SECONDS) == (1 if sink == "full disk" else -signal.SIGPIPE)
    os.close(output)


def test_a_terminal_sees_a_progress_bar(tmp_path):
    path = tmp_path / "positions.fen"
    path.write_text(f"{A}\n" * 4)
    ours, theirs = pty.openpty()
    with path.open() as stdin:
        flags = ["--movetime", 120, "--threads", 1]
        subprocess.run(command(*flags), stdin=stdin, stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):  # how a terminal reports its end
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert b"[####################] 100%  4 positions" in screen
    assert b"left\033[K\033[?7h{" not in screen


def test_with_no_card_auto_falls_back_once_and_insisting_fails():
    flags = ["analyse", "--file", "-", "--threads", 2, "--depth", 1]
    result = run(*flags, stdin=f"{A}\n{B}\n", environment=NO_GPU)
    assert (result.returncode, result.stderr.count("searching on the CPU")) == (0, 1)
    result = run(*flags, "--device", "gpu", stdin=A, environment=NO_GPU)
    assert (result.returncode, result.stdout) == (3, "")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--file - --shard 0/2", "is not I/N"),
        ("--file - --shard 3/2", "is not I/N"),
        ("--file - --shard 2", "is not I/N"),
        ("--shard 1/2", "need --file"),
        ("--file - startpos", "either FENs or one --file"),
        ("/dev/null", "put --file before it"),
        ("--format epd --multipv 2", "one line a position"),
        ("--file - --device sim --parallel positions --movetime 5", "no --movetime"),
    ],
)
def test_wrong_usage(arguments, reason):
    result = run("analyse", *arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr
