"""Stop serving on a signal, whenever it comes."""

import signal
from typing import Any, Self

from prefect.runner import Runner


class StoppableRunner(Runner):
    """Holds a signal back until it has started. A second signal does not wait.

    While it starts, Prefect's runner would exit from wherever the signal lands, and a library
    that is being imported there may turn that exit into an error.
    """

    _is_signal_held = False

    def stop_on_signals(self) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, self.handle_sigterm)

    def handle_sigterm(self, *args: Any, **kwargs: Any) -> None:
        if self.started or self._is_signal_held:
            super().handle_sigterm()
        self._is_signal_held = True

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        if self._is_signal_held:
            super().handle_sigterm()
        return self
