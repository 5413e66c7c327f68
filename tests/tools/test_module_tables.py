"""pandas and Arrow tables, and Parquet files, through the module `rookery`."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rookery
from rookery import tables

FENS = ["6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", None, "startpos", "junk", "7k/5Q2/6K1/8/8/8/8/8 b"]
ADDED = ["bestmove", "san", "cp", "mate", "win", "draw", "loss", "depth", "nodes", "pv", "error"]


@pytest.fixture
def quick(program, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    return {"engine": program, "device": "cpu", "threads": 1, "depth": 2}


def test_a_frame_keeps_its_index_and_columns(quick):
    own = {"FEN": FENS, "depth": list("abcde"), "input_depth": 1.5, 7: [object()] * 5}
    frame = pd.DataFrame(own, index=[9, 9, 3, 2, 1])
    labelled = rookery.label(frame, **quick)
    assert list(frame.columns) == list(own)
    assert list(labelled.columns) == ["FEN", "input_depth", "input_input_depth", 7, *ADDED]
    pd.testing.assert_frame_equal(labelled.iloc[:, :4].set_axis(frame.columns, axis=1), frame)
    assert labelled["error"].notna().tolist() == [False, True, False, True, False]
    assert labelled.iloc[0][["san", "mate", "win", "pv"]].tolist() == ["Ra8#", 1, 1000, ["a1a8"]]
    assert list(rookery.label(frame[:0], **quick).columns) == list(labelled.columns)


def test_an_arrow_table_gets_what_analyse_yields(quick):
    table = pa.table({"board": pa.array(FENS).dictionary_encode(), "n": range(5)})
    labelled = rookery.label(table, fen_column="board", multipv=2, **quick)
    assert labelled.select(["board", "n"]).equals(table)
    row = labelled.to_pylist()[2]
    (result,) = rookery.analyse(["startpos"], multipv=2, **quick)
    expected = [result.bestmove, result.san, *result.score, *result.wdl, 2, result.nodes, result.pv]
    assert [row[name] for name in ADDED] == [*expected, None]
    assert [(each["san"], each["cp"]) for each in row["lines"]] == [
        (each.san, each.score.cp) for each in result.lines
    ]
    assert (
        rookery.label(table[:0], fen_column="board", multipv=2, **quick).schema == labelled.schema
    )
    with pytest.raises(rookery.InputError, match="one of: board, n"):
        rookery.label(table, **quick)
    with pytest.raises(TypeError, match="whole table"):
        rookery.analyse(table, **quick)


def test_parquet_goes_whole_into_a_new_file(quick, tmp_path):
    source, destination = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pd.DataFrame({"fen": FENS, "cp": list("abcde")}).to_parquet(source)
    with pytest.raises(rookery.EngineError):
        rookery.label_parquet(source, destination, nodes="many", **quick)
    with pytest.raises(FileExistsError):
        rookery.label_parquet(source, source, **quick)
    assert list(tmp_path.iterdir()) == [source]
    rookery.label_parquet(source, destination, **quick)
    written = pq.read_table(destination)
    assert written.to_pylist() == rookery.label(pq.read_table(source), **quick).to_pylist()
    assert written["input_cp"].to_pylist() == list("abcde")
    assert pd.read_parquet(destination)["cp"][4] == 0
