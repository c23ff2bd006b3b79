"""Stepping on a terminal, one key a move. Steps scroll, so earlier ones stay in sight."""

import os
import re
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

import click

from autograd.wording.text import visible, width
from viz.terminal.listing import Listing

PROMPT = "[n]ext  [b]ack  [j]ump  [e]nd  [g]radients  [h]elp  [q]uit"
HELP = """\
  n, space, enter or right   take the next step
  b or left                  go back one step
  j                          jump to a node by its name, or to a step by its number
  e                          run to the end
  g                          show all gradients so far
  h or ?                     show this help
  q                          quit"""
SAME_AS = {
    " ": "n", "\n": "n", "\r": "n", "\x1b[C": "n", "\x1bOC": "n", "\xe0M": "n", "\x00M": "n",
    "\x1b[D": "b", "\x1bOD": "b", "\xe0K": "b", "\x00K": "b", "?": "h", "\x04": "q",
}  # fmt: skip
CLEAR_LINE = "\r" + " " * len(PROMPT) + "\r"


def step_through(listing: Listing) -> None:
    with closing(_keys()) as keys:
        session = _Session(listing, keys)
        next(keys)  # the terminal is ready: no key that is pressed from here on is lost
        _show(listing.forward_pass() + "\n\n" + PROMPT, end="")
        for key in keys:
            command = SAME_AS.get(key, key.lower())
            _show(CLEAR_LINE, end="")
            if command == "q":
                break
            if move := session.moves.get(command):
                _show(move() + "\n")
            _show(PROMPT, end="")


class _Session:
    def __init__(self, listing: Listing, keys: Iterator[str]) -> None:
        self.listing, self.keys = listing, keys
        self.position = 0  # how many steps have been taken
        self.moves: dict[str, Callable[[], str]] = {
            "n": lambda: self.go(self.position + 1),
            "b": lambda: self.go(self.position - 1),
            "j": self.jump,
            "e": lambda: "\n\n".join(map(self.go, range(self.position + 1, len(listing) + 2))),
            "g": self.totals,
            "h": lambda: HELP,
        }

    def go(self, position: int) -> str:
        self.position = max(0, min(position, len(self.listing)))
        if position < 1:
            return "before the first step"
        if position > len(self.listing):
            return self.listing.results()
        heading, newline, rest = self.listing.step(position).partition("\n")
        return click.style(heading, bold=True) + newline + rest

    def totals(self) -> str:
        totals = self.listing.totals(self.position)
        return f"gradients after step {self.position} of {len(self.listing)}\n{totals}"

    def jump(self) -> str:
        name = self.read_line("jump to: ").strip()
        if name.isdecimal() and 1 <= int(name[:20]) <= len(self.listing):
            return self.go(int(name))
        try:
            return self.go(self.listing.step_of(name)) if name else "no jump"
        except ValueError as error:
            return str(error)

    def read_line(self, prompt: str) -> str:
        _show(prompt, end="")
        line = ""
        for key in self.keys:
            if key in ("\n", "\r", "\x04"):
                break
            if key in ("\x7f", "\b"):
                _show("\b \b" * width(line[-1:]), end="")
                line = line[:-1]
            elif key.isprintable():
                line += key
                _show(visible(key), end="")
        _show("")
        return line


def _show(text: str, end: str = "\n") -> None:
    click.echo(text + end, sys.stdout, nl=False)


def _keys() -> Generator[str, None, None]:
    """An empty string once the terminal is set up, and then each key that is pressed."""
    if sys.platform == "win32":
        yield ""
        yield from iter(click.getchar, None)
    else:  # click.getchar would drop the keys that are pressed while a step is being printed
        import termios
        import tty

        saved = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield ""
            while typed := os.read(sys.stdin.fileno(), 1024):
                text = typed.decode(sys.stdin.encoding, "replace")
                yield from re.findall(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", text, re.DOTALL)
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)
