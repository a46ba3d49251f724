"""The one table of keys. Every action has a key that Emacs's terminals let through."""

# action: where it applies, its keys in urwid's names, what it does
ACTIONS: dict[str, tuple[str, tuple[str, ...], str]] = {
    "accept": ("all", ("enter",), "send, or choose the row"),
    "cancel": ("all", ("esc", "ctrl g", "meta q"), "close the list, or stop the reply"),
    "interrupt": ("all", ("ctrl c", "meta c"), "stop, else clear the editor, else leave"),
    "up": ("all", ("up", "ctrl p"), "previous row, line or prompt"),
    "down": ("all", ("down", "ctrl n"), "next row, line or prompt"),
    "page_up": ("all", ("page up", "meta v"), "a page back"),
    "page_down": ("all", ("page down", "ctrl v"), "a page on"),
    "top": ("all", ("meta <", "ctrl home"), "to the top"),
    "bottom": ("all", ("meta >", "ctrl end"), "to the bottom"),
    "help": ("all", ("f1", "meta h"), "list the keys"),
    "redraw": ("all", ("ctrl l", "meta l"), "draw the screen again"),
    "scope": ("picker", ("tab",), "this project, its repository, or all"),
    "open": ("picker", ("ctrl o",), "open in the agent that owns it"),
    "read": ("picker", ("meta r", "f3"), "open it for reading only"),
    "carry": ("picker", ("meta o",), "carry on a copy in another agent"),
    "rename": ("picker", ("ctrl r",), "name the session"),
    "mark": ("picker", ("meta m", "shift tab"), "mark or unmark, to pin or delete several"),
    "mark_all": ("picker", ("meta a",), "mark all that are listed, or else none"),
    "pin": ("picker", ("ctrl t",), "pin or unpin"),
    "delete": ("picker", ("delete", "meta k"), "move to the trash"),
    "undo": ("picker", ("meta z", "ctrl _"), "bring back what was last deleted"),
    "newline": ("session", ("meta enter", "meta j"), "start a new line"),
    "follow_up": ("session", ("meta a", "ctrl q"), "send after the turn has ended"),
    "complete": ("session", ("tab",), "complete a command or its argument"),
    "sessions": ("session", ("ctrl r",), "open the picker"),
    "editor": ("session", ("ctrl x ctrl e", "meta e"), "edit the prompt in $EDITOR"),
    "expand": ("transcript", ("ctrl o",), "show or fold all tool output and thinking"),
    "expand_one": ("transcript", ("meta t",), "show or fold the marked call"),
    "find": ("transcript", ("meta s", "meta /"), "find text in the session"),
    "next_match": ("transcript", ("meta n",), "the next match"),
    "previous_match": ("transcript", ("meta p",), "the match before"),
    "next_block": ("transcript", ("meta .", "meta down"), "mark the next message, call or code block"),
    "previous_block": ("transcript", ("meta ,", "meta up"), "mark the one before"),
    "next_prompt": ("transcript", ("meta }", "ctrl down"), "your next prompt"),
    "previous_prompt": ("transcript", ("meta {", "ctrl up"), "your prompt before"),
    "next_code": ("transcript", ("meta )",), "the next code block or edit"),
    "previous_code": ("transcript", ("meta (",), "the one before"),
    "copy": ("transcript", ("meta w",), "copy what is marked, or else the last message"),
    "pager": ("transcript", ("meta m",), "open the transcript in $PAGER"),
    "left": ("text", ("left", "ctrl b"), "a character back"),
    "right": ("text", ("right", "ctrl f"), "a character on"),
    "word_left": ("text", ("meta b", "ctrl left"), "a word back"),
    "word_right": ("text", ("meta f", "ctrl right"), "a word on"),
    "line_start": ("text", ("home", "ctrl a"), "to the start of the line"),
    "line_end": ("text", ("end", "ctrl e"), "to the end of the line"),
    "erase_left": ("text", ("backspace",), "erase the character before"),
    "erase_right": ("text", ("ctrl d", "delete"), "erase the character; Ctrl+D in an empty editor leaves"),
    "kill_word_left": ("text", ("ctrl w", "meta backspace"), "cut the word before"),
    "kill_word_right": ("text", ("meta d",), "cut the word after"),
    "kill_line_start": ("text", ("ctrl u", "meta u"), "cut to the start of the line"),
    "kill_line_end": ("text", ("ctrl k",), "cut to the end of the line"),
    "yank": ("text", ("ctrl y", "meta i"), "put back what was cut"),
    "undo_typing": ("text", ("ctrl _", "meta z"), "undo the last change"),
}
# Where there is nothing to type into, plain keys do these too.
READING_KEYS = {
    "expand_one": ("tab", " "),
    "find": ("/",),
    "next_match": ("n",),
    "previous_match": ("N",),
    "next_prompt": ("}",),
    "previous_prompt": ("{",),
    "next_code": (")",),
    "previous_code": ("(",),
    "copy": ("c",),
    "cancel": ("q",),
}

SEARCH_HELP = (
    'Every word must match; "a phrase" matches as it is.',
    "Filters: dir:PART  agent:pi  after:3d  before:2026-03-31  in:tools",
    '         edited:PATH  ran:"git push"  branch:main  is:unfinished  msgs:<3',
)

_TITLES = {
    "picker": "The list",
    "session": "The prompt",
    "transcript": "Reading",
    "all": "Choosing and moving",
    "text": "Typing",
}
_PAIR = "ctrl x"
_NAMED = ("enter", "esc", "tab", "backspace", "delete", "insert", "home", "end", "page up", "page down")
_ARROWS = ("up", "down", "left", "right")
_SHORT = {"page up": "PgUp", "page down": "PgDn", "delete": "Del", " ": "space"}


def is_key(name: str) -> bool:
    """A plain character is not one: it must stay free for typing. Ctrl+X can begin a pair of keys."""
    name = name.removeprefix(f"{_PAIR} ")
    base = name.removeprefix("shift ").removeprefix("meta ").removeprefix("ctrl ")
    return base in _NAMED + _ARROWS or (base[:1] == "f" and base[1:].isdigit()) or len(base) == 1 < len(name)


def label(key: str) -> str:
    if key.startswith(f"{_PAIR} "):
        return f"{label(_PAIR)} {label(key.removeprefix(_PAIR).strip())}"
    if len(key) == 1 and key not in _SHORT:
        return key
    words = _SHORT.get(key, key).replace("meta ", "alt ").split()
    return "+".join(word[0].upper() + word[1:] for word in words)


class Keymap:
    """The table with the user's changes. A key that the user gave wins over a default use of it."""

    def __init__(self, changes: dict[str, list[str]]) -> None:
        self.keys = {action: changes.get(action, list(keys)) for action, (_, keys, _) in ACTIONS.items()}
        self._order = [*changes, *ACTIONS]

    def action(self, key: str, *places: str) -> str:
        places += ("all", "text")
        return next((a for a in self._order if key in self.keys[a] and ACTIONS[a][0] in places), "")

    def begins_a_pair(self, key: str) -> bool:
        return key == _PAIR and not any(_PAIR in keys for keys in self.keys.values())

    def for_reading(self) -> "Keymap":
        """With the plain keys too, which come first in the hints."""
        keymap = Keymap({})
        keymap._order = self._order
        keymap.keys = {action: [*READING_KEYS.get(action, ()), *keys] for action, keys in self.keys.items()}
        return keymap

    def hints(self, **meanings: str) -> str:
        bound = [(self.keys[action][0], meaning) for action, meaning in meanings.items() if self.keys[action]]
        return "   ".join(f"{label(key).replace('Ctrl+', '^')} {meaning}" for key, meaning in bound)

    def help(self, *places: str, **meanings: str) -> dict[str, list[str]]:
        """The keys in groups, by title. `meanings` says what an action does on this very screen."""
        return {
            _TITLES[wanted]: [
                f"{', '.join(map(label, self.keys[action])):24}{meanings.get(action, meaning)}"
                for action, (where, _, meaning) in ACTIONS.items()
                if where == wanted
            ]
            for wanted in (*places, "all", "text")
        }
