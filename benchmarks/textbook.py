"""The textbook view of 784-30-10 on ten samples: the whole command, from start to exit."""

import os
import subprocess
import sys
import time

from benchmarks.timing import duration, heading, row

PROGRAM = """X = random(784, 10); Y = random(10, 10)
W2 = random(30, 784); b2 = random(30, 1); W3 = random(10, 30); b3 = random(10, 1)
z2 = W2 @ X + b2; a2 = sigmoid(z2); z3 = W3 @ a2 + b3; a3 = sigmoid(z3); L = sum((a3 - Y)^2)/2"""

COMMANDS = {
    "As a program": ["step", PROGRAM],
    "With --net": ["step", "--net", "784,30,10", "--batch-size", "10", "--view", "textbook"],
}


def measured(words):
    """Seconds, and the most memory in megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "viz", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"stepgrad {words[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    heading("784-30-10 on ten samples, textbook view", "Time", "Memory", "Target")
    for name, words in COMMANDS.items():
        seconds, megabytes = measured(words)
        row(name, duration(seconds), f"{megabytes:.0f} MB", "10 s, 1 GB")
