"""Marking the words that were looked for."""

from collections.abc import Sequence

from xcsh.catalog.snippets import all_places
from xcsh.view.cells import Line


def highlighted_line(line: Line, words: Sequence[str]) -> Line:
    """The line with the folded words marked, even where one runs over two styles."""
    places = all_places("".join(text for _, text in line), words)[::-1] if words else []
    if not places:
        return line
    marked: Line = []
    start = 0
    for style, text in line:
        at, end = start, start + len(text)
        while at < end:
            if places and places[-1].end <= at:
                places.pop()
                continue
            if places and places[-1].start <= at:
                shown_as, stop = "match", min(places[-1].end, end)
            else:
                shown_as, stop = style, min(places[-1].start, end) if places else end
            marked.append((shown_as, text[at - start : stop - start]))
            at = stop
        start = end
    return marked
