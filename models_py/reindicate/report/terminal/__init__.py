"""Published results in words and small tables, for a terminal or Prefect's artifacts."""

from collections.abc import Callable
from typing import Protocol

import polars as pl


class Output(Protocol):
    def tell(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def show(self, title: str, table: pl.DataFrame) -> None: ...

    def draw(self, title: str, make_image: Callable[[], str]) -> None: ...
