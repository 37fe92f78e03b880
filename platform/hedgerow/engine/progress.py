"""A progress bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

_LINE_SECONDS = 15.0


class Progress:
    def __init__(self, runs: int, shown: bool) -> None:
        self.console = Console(stderr=True, quiet=not shown, highlight=False)
        self.live = shown and (self.console.is_terminal or self.console.is_jupyter)
        columns = progress.BarColumn(), progress.TextColumn("{task.description}"), progress.TimeElapsedColumn()
        self.bar = progress.Progress(*columns, console=self.console, auto_refresh=False, disable=not self.live)
        self.task = self.bar.add_task("starting", total=runs)
        self.runs, self.ended, self.failed = runs, 0, 0
        self.printed = time.monotonic() - _LINE_SECONDS + 5

    @contextmanager
    def showing(self) -> Iterator["Progress"]:
        if not self.live:
            yield self
            return
        with self.bar:
            yield self
            self.estimate(None)

    def advance(self, ended: int, failed: int) -> None:
        self.ended += ended
        self.failed += failed

    def estimate(self, seconds_left: float | None) -> None:
        text = f"{self.ended:,}/{self.runs:,} runs" + (f", {self.failed:,} failed" if self.failed else "")
        if seconds_left:
            text += f", about {timedelta(seconds=round(seconds_left))} left"
        if self.live:
            self.bar.update(self.task, completed=self.ended, description=text, refresh=True)
        elif time.monotonic() - self.printed >= _LINE_SECONDS:
            self.console.print(text)
            self.printed = time.monotonic()
