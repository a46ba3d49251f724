"""A window on a long list of items, of which only those in view are laid out."""

from collections.abc import Callable

from xcsh.view.cells import Line

_KEPT = 400


class Scroll:
    def __init__(self, lay_out: Callable[[int], list[Line]]) -> None:
        self._lay_out = lay_out
        self._laid_out: dict[int, list[Line]] = {}
        self._total = self._height = 0
        self.top: tuple[int, int] | None = None  # an item and a line in it; None follows the end

    def forget(self, index: int | None = None) -> None:
        if index is None:
            self._laid_out.clear()
        else:
            self._laid_out.pop(index, None)

    def _lines(self, index: int) -> list[Line]:
        if index not in self._laid_out:
            if len(self._laid_out) > _KEPT:
                del self._laid_out[next(iter(self._laid_out))]
            self._laid_out[index] = self._lay_out(index)
        return self._laid_out[index]

    def _moved(self, place: tuple[int, int], distance: int) -> tuple[int, int]:
        index, line = place[0], place[1] + distance
        while line < 0 < index:
            index -= 1
            line += len(self._lines(index))
        while index < self._total and line >= len(self._lines(index)):
            line -= len(self._lines(index))
            index += 1
        return index, max(line, 0)

    def _last_page(self) -> tuple[int, int]:
        return self._moved((self._total, 0), -self._height)

    def page(self, direction: int) -> None:
        place = self._moved(self.top or self._last_page(), direction * max(1, self._height - 2))
        self.top = place if place < self._last_page() else None

    def render(self, total: int, height: int) -> list[Line]:
        self._total, self._height = total, height
        if self.top and self.top >= self._last_page():
            self.top = None
        index, line = self._moved(self.top, 0) if self.top else self._last_page()
        lines: list[Line] = []
        while index < total and len(lines) < height:
            lines += self._lines(index)[line : line + height - len(lines)]
            index, line = index + 1, 0
        return lines
