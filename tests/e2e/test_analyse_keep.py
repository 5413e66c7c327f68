"""`analyse --file` on data sets: --keep, JSON Lines and --fen-column."""

import csv
import io
import json

import chess
import pytest
from driver import run
from test_analyse_file import BACK_RANK_EPD, NO_KING, A, B, analyse, started

OUR_COLUMNS = 17
OUR_FIELDS = {"line", "id", "fen", "bestmove", "san", "score", "wdl", "depth", "nodes", "pv"}
OUR_FIELDS |= {"solved", "error"}
CELLS = ["007", "-35", "=1+1", " padded ", 'a "b", c;', "two\r\nlines\n", "Réti \u2013 1921", ""]
EVALS = '[{"pvs":[{"mate":1,"line":"a1a8"}],"knodes":106325,"depth":39}]'


def keep(text, *flags, form="jsonl"):
    return analyse(text, "--depth", 1, "--keep", *flags, form=form)


def kept(text, *flags, form="jsonl"):
    """What follows our own fields in each row."""
    output = keep(text, *flags, form=form)[1]
    if form == "csv":
        header, *rows = (row[OUR_COLUMNS:] for row in csv.reader(io.StringIO(output, newline="")))
        return [dict(zip(header, row, strict=True)) for row in rows]
    rows = map(json.loads, output.splitlines())
    return [{name: row[name] for name in row.keys() - OUR_FIELDS} for row in rows]


@pytest.mark.parametrize(("form", "separator"), [("csv", ","), ("csv", "\t"), ("jsonl", ";")])
def test_cells_are_unchanged(form, separator):
    table = io.StringIO()
    rows = [["", "FEN", "my, note"], *([i, B, cell] for i, cell in enumerate(CELLS))]
    csv.writer(table, delimiter=separator).writerows(rows)
    extra = {"extra": ""} if form == "csv" else {}
    assert kept("\ufeff" + table.getvalue(), form=form) == [
        {"": str(i), "FEN": B, "my, note": cell} | extra for i, cell in enumerate(CELLS)
    ]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_output_can_be_labelled_again_and_again(form):
    text = f"id,fen,error,extra,note,note\nx,{B},1,2,3,4\n"
    for _ in range(3):
        text = keep(text, "--multipv", 1, form=form)[1]
    pairs = json.loads(text, object_pairs_hook=list) if form == "jsonl" else None
    pairs = pairs or list(zip(*csv.reader(text.splitlines()), strict=True))
    row = dict(pairs)
    assert len(row) == len(pairs)
    assert (row["san"], row["input_san"], row["input_input_san"]) == ("Ra8#",) * 3
    assert (row["input_input_input_error"], row["note"], row["note_6"]) == ("1", "3", "4")


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f"{B}\n", {}),
        (f"Nom,Diagramme\na,{B}\n", {"Nom": "a", "Diagramme": B}),
        (f"after;eval\n{B};0,5\n", {"after": B, "eval": "0,5"}),
        (f"a\t{B}\n", {"column_1": "a", "column_2": B}),
        (f'"{B}",0.35\n', {"column_1": B, "column_2": "0.35"}),
        (f"{B} | 35\n", {"column_1": B, "column_2": "35"}),
        (f"| n | FEN |\n|--|--|\n| a | {B} |\n", {"n": "a", "FEN": B}),
        (f"FEN,a,b\n{B}\n", {"FEN": B, "a": "", "b": ""}),
        (f"FEN,a\n{NO_KING},1,2\n", {"FEN": NO_KING, "a": "1", "column_3": "2"}),
        (f'Suite, part 1\n{BACK_RANK_EPD} c0 "a, b";\n', {"c0": "a, b"}),
        (f"{B} [1.0]\n", {"label": "[1.0]"}),
        (f'[FEN "{B}"]\n', {}),
        (B.replace("-", "\u2013") + " # a \u2013 b\n", {"comment": "a \u2013 b"}),
        ('startpos moves e4 e5; c0 "a"; c0 "b"\n', {"moves": "e4 e5", "c0": "a", "c0_3": "b"}),
        (f"{NO_KING} bm e4;\n", {"text": f"{NO_KING} bm e4;"}),
    ],
    ids=range(15),
)
def test_every_kind_of_line_keeps_what_it_has(text, fields):
    assert kept(text) == [fields]


def test_operations_are_unchanged():
    operations = r'bm Kf1 Kh1; id "a;b"; c0 "x \"y\" C:\z"; ce +007; noop; c1 "a" "b";'
    text = f"{BACK_RANK_EPD} {operations}\n"
    fields = {"c0": r'x "y" C:\z', "ce": "+007", "noop": "", "c1": '"a" "b"'}
    assert kept(text) == [{"bm": "Kf1 Kh1", "input_id": "a;b"} | fields]
    assert kept(text, form="csv") == [{"bm": "Kf1 Kh1", "input_id": "a;b", "extra": ""} | fields]
    assert keep(text, form="epd")[1].endswith(
        r' pv Ra8#; input_bm Kf1 Kh1; input_id "a;b"; c0 "x \"y\" C:\z"; input_ce +007; noop;'
        ' c1 "a" "b";\n'
    )
    record = keep(f"{BACK_RANK_EPD} bm Kf1; # note", form="epd")[1]
    read = chess.Board.from_epd(record)[1]
    assert (str(read["bm"][0]), str(read["input_bm"]), read["comment"]) == ("a1a8", "g1f1", "note")


def test_json_stays_as_it_is_written():
    values = ["1.10", "1E+2", "-0", "9" * 30, "0.1000000000000000000001", "null", "true", EVALS]
    values += [r'"\u00e9\/\u0000"', '{ "a" : [ 1.0 ] }']
    fields = "".join(f',"v{i}":{value}' for i, value in enumerate(values))
    text = f'{{ "fen" : "{B}" {fields}}}\n'
    assert keep(text)[1].endswith(f',"input_fen":"{B}"{fields}}}\n')
    (row,) = kept(text, form="csv")
    assert list(row.values()) == [B, *values, ""]


def test_fields_that_the_header_lacks_share_its_last_column():
    text = f'{{"fen":\n{{"fen":"{A}","a":"x\\ny"}}\n{{"b":1.50,"fen":"{B}","c":"z"}}\n'
    rows = [
        {"input_fen": "", "a": "", "extra": r'{"text":"{\"fen\":"}'},
        {"input_fen": A, "a": "x\ny", "extra": ""},
        {"input_fen": B, "a": "", "extra": '{"b":1.50,"c":"z"}'},
    ]
    assert kept(text, form="csv") == rows
    assert kept(text, "--shard", "3/3", form="csv") == rows[2:]
    assert kept(text, "--multipv", 2, form="csv") == [rows[i] for i in (0, 1, 1, 2, 2)]


@pytest.mark.parametrize("text", [f"a,FEN\n1,{B}\n2,{B}", f'{{"fen":"{B}"}}\n' * 2], ids=[0, 1])
def test_epd_cannot_keep_columns_or_fields(text):
    status, output, errors = keep(text, form="epd")
    assert (status, len(output.splitlines()), output[0]) == (1, 1, "#")
    assert "use --keep with csv or jsonl" in errors


def test_json_lines_are_read():
    lines = [
        f'\ufeff{{"fen":"{BACK_RANK_EPD}","evals":{EVALS}}}',
        f'{{"position":3,"id":17,"name":"x","state":"{A}"}}',
        json.dumps({"best": A, "FEN": B, "Puzzle ID": "é"}).replace("/", "\\/"),
        '{"id":null,"position":"startpos moves e4"}',
    ]
    status, rows, _ = analyse("\r\n\r\n".join(lines))
    e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
    assert status == 0
    assert [(row.get("id"), row["fen"]) for row in rows] == [
        (None, B),
        ("17", A),
        ("é", B),
        (None, e4),
    ]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (f'{{"fen":"{B}', "not valid JSON"),
        (f'{{"fen":"{B}"', "not valid JSON"),
        (f'{{"fen":"{B}",}}', "not valid JSON"),
        (f'{{"fen":"{B}",1:2}}', "not valid JSON"),
        (f'{{"fen":"{B}","a":NaN}}', "near 'NaN'"),
        (f'{{"fen":"{B}"}}{{}}', "follows the object"),
        ('{"fen":null}', "no field holds a position"),
        ("{}", "no field holds a position"),
        ('{"fen":"oops"}', "not a FEN"),
    ],
    ids=range(9),
)
def test_a_bad_object_costs_one_row(bad, reason):
    status, (first, good, last), _ = analyse(f'{bad}\n{{"fen":"{A}"}}\n{bad}\n')
    assert (status, good["fen"]) == (1, A)
    assert reason in first["error"] == last["error"]


@pytest.mark.parametrize("indent", [None, 2])
def test_other_json_is_refused_once(indent):
    status, (row,), _ = analyse(json.dumps([{"fen": A}, {"fen": B}], indent=indent))
    assert (status, "jq -c" in row["error"]) == (1, True)


def test_objects_in_a_pipe_are_answered_one_by_one():
    with started("--depth", 1, "--keep") as process:
        for number in range(2):
            print(json.dumps({"fen": B, "n": number}), file=process.stdin)
            assert json.loads(process.stdout.readline())["n"] == number


@pytest.mark.parametrize(
    "text",
    [f"Title\nid;FEN;After;after\nx;{A};{A};{B}", json.dumps({"id": "x", "fen": A, "AFTER": B})],
    ids=["table", "json"],
)
def test_the_user_chooses_the_column(text):
    status, (row,), _ = analyse(text, "--depth", 1, "--fen-column", "after")
    assert (status, row["id"], row["fen"]) == (0, "x", B)
    status, (row,), _ = analyse(text, "--depth", 1, "--fen-column", "later")
    assert (status, "'later'" in row["error"]) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [("--file - --keep", "needs --format"), ("--fen-column a", "need --file")],
)
def test_wrong_usage(arguments, reason):
    result = run("analyse", *arguments.split())
    assert (result.returncode, reason in result.stderr) == (2, True)
