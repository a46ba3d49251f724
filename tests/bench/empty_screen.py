"""The floor for any urwid program: one edit line."""

import urwid

if __name__ == "__main__":
    urwid.MainLoop(urwid.Filler(urwid.Edit())).run()
