import sys

from viz import progress_bar
from viz.terminal.progress import Progress


def test_a_log_gets_ten_lines_and_no_bar(capsys):
    for epoch in range(1, 101):
        progress_bar(epoch, 100, 0.5)
    assert capsys.readouterr().err == "".join(f"epoch {n}0/100  loss 0.5\n" for n in range(1, 11))


def test_a_terminal_gets_one_bar_for_each_run_even_after_one_that_stopped(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for epoch in 1, 2, 1, 2, 3:
        progress_bar(epoch, 3, 1 / epoch)
    stopped, finished, _ = (line.split("\r")[-1] for line in capsys.readouterr().err.split("\n"))
    assert "2/3" in stopped and "loss 0.5" in stopped
    assert "3/3" in finished and "loss 0.3333" in finished


def test_a_run_that_ends_within_the_delay_is_silent(capsys):
    with Progress("round", delay=60) as progress:
        progress(1, 1, 0.5)
    assert capsys.readouterr().err == ""
