"""`stepgrad step` on a real pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys

import pytest

termios = pytest.importorskip("termios")
PROMPT = b"[q]uit"


class Terminal:
    def __init__(self):
        self.keyboard, self.device = os.openpty()
        self.settings = termios.tcgetattr(self.device)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "viz", "step", "examples/neuron.txt"],
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )
        self.opening = self.press("")

    def press(self, keys):
        """Type the keys, and return what is shown up to the next prompt."""
        os.write(self.keyboard, keys.encode())
        shown = b""
        while not shown.endswith(PROMPT):
            assert select.select([self.keyboard], [], [], 60)[0], shown
            shown += os.read(self.keyboard, 1)
        return shown.decode()


@pytest.fixture
def terminal(workdir):
    terminal = Terminal()
    yield terminal
    terminal.process.kill()
    terminal.process.wait()
    os.close(terminal.keyboard)
    os.close(terminal.device)


def test_single_keys_move_through_the_pass(terminal):
    assert "a = sigmoid(z) = 0.7311" in terminal.opening
    assert "step 1" not in terminal.opening
    for keys, expected in [
        ("n", "step 1 of 5"),
        (" ", "step 2 of 5"),
        ("\x1b[C", "∂L/∂z += ∂L/∂a · a·(1 - a)"),
        ("b", "step 2 of 5"),
        ("g", "gradients after step 2 of 5"),
        ("jzq\x7f\n", "step 4 of 5"),
        ("jww\n", 'did you mean "w"'),
        ("j1\n", "step 1 of 5"),
        ("h", "run to the end"),
        ("e", "∂L/∂w   = 0.105754"),
    ]:
        assert expected in terminal.press(keys), keys


@pytest.mark.parametrize(("how", "status"), [("q", 0), ("Ctrl-C", 130)])
def test_leaving_restores_the_terminal(how, status, terminal):
    if how == "q":
        os.write(terminal.keyboard, b"q")
    else:
        terminal.process.send_signal(signal.SIGINT)
    assert terminal.process.wait(60) == status
    assert termios.tcgetattr(terminal.device) == terminal.settings
