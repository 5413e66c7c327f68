"""Hands each finished game to the checkpoint and to the outputs that the user asked for."""

import argparse
from contextlib import ExitStack

from rookery.annotation.checkpoint import Checkpoint
from rookery.annotation.conflicts import side_outputs
from rookery.annotation.destination import destination
from rookery.annotation.figures import game_figures
from rookery.annotation.json_output import JsonOutput
from rookery.annotation.pgn_output import PgnOutput, annotated_text
from rookery.annotation.pipeline import Task
from rookery.annotation.puzzles import PuzzleOutput
from rookery.annotation.report import Report
from rookery.annotation.settings import Settings
from rookery.annotation.sources import may_hold_unicode


class Outputs:
    """The files replace their predecessors when the stack closes without an error."""

    def __init__(
        self,
        options: argparse.Namespace,
        settings: Settings,
        checkpoint: Checkpoint,
        stack: ExitStack,
    ) -> None:
        self.checkpoint = checkpoint
        self.limits = settings.limits_text()
        paths = {"pgn": options.output} | side_outputs(options)
        self.files = {name: stack.enter_context(destination(path)) for name, path in paths.items()}
        html, json, puzzles = map(self.files.get, ("html", "json", "puzzles"))
        self.pgn = PgnOutput(
            self.files["pgn"].write, lambda: any(map(may_hold_unicode, options.games))
        )
        self.report = Report(html.write, self.limits, settings.player) if html else None
        self.json = JsonOutput(json.write, settings.limits()) if json else None
        self.puzzles = PuzzleOutput(puzzles.write, settings.player) if puzzles else None

    def add(self, task: Task) -> None:
        text = None
        if task.review:
            text = annotated_text(task.review, self.limits)
            if not task.is_resumed:
                self.checkpoint.add(task.requests(), task.answers, text)
            if self.puzzles:
                self.puzzles.add(task.review)
        self.pgn.add(task.record, text)
        if task.record.is_game() and (self.report or self.json):
            figures = game_figures(task)
            if self.report:
                self.report.add(task, figures)
            if self.json:
                self.json.add(figures)

    def finish(self, summary: str) -> None:
        if self.report:
            self.report.finish(summary)
        if self.json:
            self.json.finish()
        for file in self.files.values():
            file.check_ready()
