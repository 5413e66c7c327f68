"""Analyses chess positions and reviews games with the Rookery engine. See docs/guide/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rookery.analyser import Analyser as Analyser
    from rookery.analyser import analyse as analyse
    from rookery.annotation.library import review as review
    from rookery.annotation.settings import Settings as Settings
    from rookery.cluster import label_dataset as label_dataset
    from rookery.files import InputError as InputError
    from rookery.process import EngineError as EngineError
    from rookery.process import engine_path as engine_path
    from rookery.results import Line as Line
    from rookery.results import Result as Result
    from rookery.results import Score as Score
    from rookery.tables import label as label
    from rookery.tables import label_parquet as label_parquet
else:
    # Each is imported when it is first used. The commands then start quickly and need no tqdm, and
    # the extras are needed only by those who use them.
    _MODULES = {
        "Analyser": "analyser",
        "analyse": "analyser",
        "review": "annotation.library",
        "Settings": "annotation.settings",
        "label_dataset": "cluster",
        "InputError": "files",
        "EngineError": "process",
        "engine_path": "process",
        "Line": "results",
        "Result": "results",
        "Score": "results",
        "label": "tables",
        "label_parquet": "tables",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'rookery' has no attribute '{name}'")
        return getattr(import_module(f"rookery.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
