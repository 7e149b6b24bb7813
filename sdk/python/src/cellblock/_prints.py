"""Which of a frame's prints are new, when its streams may be cut and repeated."""

from __future__ import annotations


class Prints:
    def __init__(self, shown: str = "") -> None:
        # False while prints may have been missed, so that the next ones would be out of place.
        self.in_step = True
        self._shown = [shown]
        self._repeated = ""
        self._passed = 0

    def restart(self) -> None:
        """The next stream has the frame's prints from their start."""
        self.in_step, self._repeated, self._passed = True, "".join(self._shown), 0

    def streamed(self, text: str) -> str:
        """Gives the part of a stream's text that has not been shown."""
        old = self._repeated[self._passed : self._passed + len(text)]
        self._passed += len(old)
        self.in_step = self.in_step and text.startswith(old)
        if not self.in_step:
            return ""
        self._shown.append(new := text[len(old) :])
        return new

    def rest(self, prints: str) -> str:
        """Gives what a frame that has ended or parked printed, and no stream brought."""
        self.restart()
        new = self.streamed(prints)
        self.in_step, self._repeated = True, ""
        return new
