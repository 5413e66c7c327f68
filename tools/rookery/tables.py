"""Adds the engine's results to pandas and Arrow tables, and to Parquet files."""

import errno
import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

from rookery.analyser import Analyser, Options
from rookery.feed import Position
from rookery.files import InputError, replacing
from rookery.results import Line, Result

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise ImportError("tables need pyarrow: run 'pip install pyarrow'") from error

if TYPE_CHECKING:
    import pandas as pd

Table = TypeVar("Table", bound="pd.DataFrame | pa.Table")

BATCH_ROWS = 65_536
SCORE_FIELDS = [(name, pa.int32()) for name in ("cp", "mate", "win", "draw", "loss")]
PV_FIELD = ("pv", pa.list_(pa.string()))
LINE_TYPE = pa.struct([("move", pa.string()), ("san", pa.string()), *SCORE_FIELDS, PV_FIELD])
RESULT_FIELDS = [
    ("bestmove", pa.string()),
    ("san", pa.string()),
    *SCORE_FIELDS,
    ("depth", pa.int32()),
    ("nodes", pa.int64()),
    PV_FIELD,
    ("error", pa.string()),
]


def result_schema(analyser: Analyser) -> pa.Schema:
    lines = [("lines", pa.list_(LINE_TYPE))] if analyser.options.get("multipv") else []
    return pa.schema(RESULT_FIELDS + lines)


def score_cells(scored: Result | Line) -> tuple[int | None, ...]:
    return (*scored.score, *scored.wdl) if scored.score and scored.wdl else (None,) * 5


def line_cells(line: Line) -> tuple[object, ...]:
    return line.move, line.san, *score_cells(line), line.pv


def result_cells(each: Result) -> tuple[object, ...]:
    """In the order of `result_schema`."""
    lines = None if each.lines is None else [line_cells(line) for line in each.lines]
    scores = score_cells(each)
    return each.bestmove, each.san, *scores, each.depth, each.nodes, each.pv, each.error, lines


def result_table(results: Iterable[Result], schema: pa.Schema) -> pa.Table:
    rows, batches = map(result_cells, results), []
    while columns := list(zip(*islice(rows, BATCH_ROWS), strict=True)):
        batches.append(pa.record_batch(columns[: len(schema)], schema=schema))
    return pa.Table.from_batches(batches, schema)


def kept_name(name: Any, added: pa.Schema) -> Any:
    """As with --keep, the prefix also goes on a name that another has just been given."""
    clashes = isinstance(name, str) and re.sub("^(input_)*", "", name) in added.names
    return f"input_{name}" if clashes else name


def position_column(names: Sequence[object], wanted: str) -> int:
    """The name counts in any case, but an exact match comes first."""
    found = [index for index, name in enumerate(names) if str(name).lower() == wanted.lower()]
    if not found:
        listing = ", ".join(map(str, names))
        raise InputError(f"no column is named '{wanted}'; give fen_column as one of: {listing}")
    return min(found, key=lambda index: names[index] != wanted)


def joined(table: pa.Table, added: pa.Table) -> pa.Table:
    fields = [field.with_name(kept_name(field.name, added.schema)) for field in table.schema]
    metadata = dict(table.schema.metadata or {})
    if fields != list(table.schema):
        metadata.pop(b"pandas", None)  # it would give our columns the types of their namesakes
    schema = pa.schema([*fields, *added.schema], metadata)
    return pa.Table.from_arrays([*table.columns, *added.columns], schema=schema)


def label_batches(
    analyser: Analyser, batches: Iterable[pa.RecordBatch], column: int, total: int
) -> Generator[pa.Table, None, None]:
    """All go through one call, so that the GPU stays full from each batch to the next."""
    waiting = deque[pa.RecordBatch]()

    def positions() -> Iterator[Position]:
        for batch in filter(len, batches):
            waiting.append(batch)
            yield from batch.column(column).to_pylist()

    with closing(analyser.analyse(positions(), total=total)) as results:
        for first in results:
            table = pa.Table.from_batches([waiting.popleft()])
            own = chain([first], islice(results, len(table) - 1))
            yield joined(table, result_table(own, result_schema(analyser)))


def label_arrow(analyser: Analyser, table: pa.Table, fen_column: str) -> pa.Table:
    column = position_column(table.column_names, fen_column)
    parts = label_batches(analyser, table.to_batches(BATCH_ROWS), column, len(table))
    return pa.concat_tables([no_rows(analyser, table.schema), *parts])


def no_rows(analyser: Analyser, schema: pa.Schema) -> pa.Table:
    return joined(schema.empty_table(), result_schema(analyser).empty_table())


def label_frame(analyser: Analyser, frame: "pd.DataFrame", fen_column: str) -> "pd.DataFrame":
    """The frame's own columns never pass through Arrow, so they may hold any objects."""
    from pandas.arrays import ArrowExtensionArray

    positions = frame.iloc[:, position_column(list(frame.columns), fen_column)]
    added = result_table(analyser.analyse(positions), result_schema(analyser))
    kept = frame.rename(columns=lambda name: kept_name(name, added.schema))
    return kept.assign(**{name: ArrowExtensionArray(added[name]) for name in added.column_names})


def label(table: Table, *, fen_column: str = "fen", **options: Unpack[Options]) -> Table:
    """Returns a pandas or Arrow table with the result columns after its own."""
    if not isinstance(table, pa.Table) and not hasattr(table, "iloc"):
        raise TypeError(f"label takes a pandas or Arrow table, not a {type(table).__name__}")
    with Analyser(**options) as analyser:
        if isinstance(table, pa.Table):
            return cast(Table, label_arrow(analyser, table, fen_column))
        return cast(Table, label_frame(analyser, table, fen_column))


def label_parquet(
    source: str | os.PathLike[str],
    destination: str | os.PathLike[str],
    *,
    fen_column: str = "fen",
    **options: Unpack[Options],
) -> None:
    """Streams a Parquet file into a new one, which appears only when it is whole."""
    if os.path.lexists(destination):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(destination))
    with Analyser(**options) as analyser, open(source, "rb") as raw, pq.ParquetFile(raw) as file:
        column = position_column(file.schema_arrow.names, fen_column)
        schema = no_rows(analyser, file.schema_arrow).schema
        batches = file.iter_batches(BATCH_ROWS)
        with replacing(Path(destination)) as output, pq.ParquetWriter(output, schema) as writer:
            for part in label_batches(analyser, batches, column, file.metadata.num_rows):
                writer.write_table(part)
