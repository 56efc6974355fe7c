"""Show steps in the terminal. Pictures are left to the report."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from reindicate_flows.steps import Display, Result

if TYPE_CHECKING:
    import polars as pl

# Piped output is not wrapped, so that each row stays one line.
PIPED_WIDTH = 400
NUMBER = re.compile(r"[-+<]?[\d.,]+(e-\d+)?%?|hidden|")
INTERVAL = re.compile(r"\S+% to \S+%|")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def cell_text(value: Any) -> str:
    """One line of plain text, whatever the user's files put in a name."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.3g}"
    return CONTROL_CHARACTERS.sub(" ", str(value))


class TerminalDisplay(Display):
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)
        if not self._console.is_terminal:
            self._console.width = PIPED_WIDTH
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._open_steps: list[TaskID] = []

    def run(self, name: str, work: Callable[[], Result]) -> Result:
        started = time.perf_counter()
        self._open_steps.append(self._bars.add_task(name, total=None))
        self._bars.start()
        try:
            result = work()
        finally:
            self._bars.remove_task(self._open_steps.pop())
            if not self._open_steps and self._console.is_terminal:
                self._bars.stop()
        self._console.print(f"{name}: {time.perf_counter() - started:.1f} s", style="dim")
        return result

    def progress(self, share: float) -> None:
        if self._open_steps:
            self._bars.update(self._open_steps[-1], total=1, completed=share)

    def tell(self, text: str, is_warning: bool) -> None:
        line = f"Warning: {cell_text(text)}" if is_warning else cell_text(text)
        self._console.print(line, style="yellow" if is_warning else None, soft_wrap=True)

    def show(self, title: str, table: "pl.DataFrame") -> None:
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        columns = {column.name: [cell_text(value) for value in column] for column in table}
        for name, cells in columns.items():
            is_numeric = all(NUMBER.fullmatch(cell) for cell in cells)
            grid.add_column(
                Text(name),
                justify="right" if is_numeric else "left",
                overflow="fold",
                no_wrap=all(INTERVAL.fullmatch(cell) for cell in cells),
            )
        for row in zip(*columns.values(), strict=True):
            grid.add_row(*map(Text, row))
        self._console.print(f"\n{cell_text(title)}", style="bold")
        self._console.print(grid)
        self._console.print()
