"""Which of a frame's prints are new, when its streams may be cut and repeated.

An approval ends one stretch of a frame and begins another. The service reports each stretch's prints by themselves.
"""

from __future__ import annotations


class Prints:
    def __init__(self, shown: str = "") -> None:
        # Those of the stretches before this one.
        self.earlier = ""
        # False while prints may have been missed, so that the next ones would be out of place.
        self.in_step = True
        self._shown = [shown]
        self._repeated = ""
        self._passed = 0

    def next_stretch(self, earlier: str) -> None:
        self.earlier, self._shown = earlier, []
        self.restart()

    def restart(self) -> None:
        """The next stream has the stretch's prints from their start."""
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
        """Of all that a frame printed before it ended or parked, gives what no stream brought."""
        shown = self.earlier + "".join(self._shown)
        return prints[len(shown) :] if prints.startswith(shown) else ""
