"""Game review for Python programs."""

import logging
import os
from collections.abc import Iterator

from rookery.annotation.checkpoint import Checkpoint
from rookery.annotation.figures import GameFigures, game_figures
from rookery.annotation.pipeline import Analysis, chosen_records
from rookery.annotation.searcher import searchers_for
from rookery.annotation.settings import Settings
from rookery.process import find_engine

DEFAULTS = Settings()


def review(*paths: str | os.PathLike[str], settings: Settings = DEFAULTS) -> Iterator[GameFigures]:
    """Yields the figures that --json writes, for each game of the PGN files in turn.

    A broken game has an "error". An unreadable file raises InputError, and an engine that is
    missing or fails raises EngineError. The engine's messages go to the logger "rookery".
    """
    program = find_engine(settings.engine)
    searchers = searchers_for(program, settings, logging.getLogger("rookery").info)
    analysis = Analysis(searchers, Checkpoint(None, ""), variations=settings.variations)
    for task in analysis.tasks(
        chosen_records([os.fspath(each) for each in paths], settings.player)
    ):
        if task.record.is_game():
            yield game_figures(task)
