"""Running Graphviz, and graphviz's own interface on `draw_dot`."""

import os
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import graphviz
import pytest

import viz
from autograd import Value
from viz.diagram import render

on_posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in for dot is a shell script")


@pytest.fixture
def system_dot(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "dot").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "dot").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return install


@on_posix
def test_the_bundled_copy_comes_first_and_the_systems_does_what_it_cannot(system_dot):
    system_dot("printf system")
    assert render.render("digraph {a}", "png").startswith(b"\x89PNG")
    assert render.render("digraph {a}", "no_such_format") == b"system"


@on_posix
def test_without_pygraphviz_the_systems_dot_draws(system_dot, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    system_dot("printf system")
    assert render.render("digraph {a}", "svg") == b"system"
    monkeypatch.setenv("PATH", "")
    with pytest.raises(OSError, match=r"no Graphviz.*apk add graphviz"):
        render.render("digraph {a}", "svg")


@on_posix
def test_sigterm_ends_graphviz_too(system_dot, tmp_path):
    started = tmp_path / "pid"
    system_dot(
        f"cat > /dev/null; echo $$ > {started}.new; mv {started}.new {started}; exec sleep 60"
    )
    code = "import sys; sys.modules['pygraphviz'] = None; from viz.diagram.render import render"
    with subprocess.Popen([sys.executable, "-c", f"{code}; render('digraph {{}}', 'svg')"]) as ours:
        while not started.exists() and ours.poll() is None:
            time.sleep(0.01)
        ours.terminate()
    assert ours.returncode == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)


def test_drawing_works_in_a_thread_and_leaves_signals_as_they_were():
    before = signal.getsignal(signal.SIGTERM)
    with ThreadPoolExecutor() as pool:
        in_a_thread = pool.submit(render.render, "digraph {a}", "svg").result()
    assert in_a_thread == render.render("digraph {a}", "svg")
    assert signal.getsignal(signal.SIGTERM) is before


def test_a_character_that_no_font_has_gets_a_note_in_a_png_alone(tmp_path, monkeypatch):
    from matplotlib import font_manager

    only = font_manager.findfont("DejaVu Sans")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [only])
    with pytest.warns(UserWarning, match="no font on this machine has 权,"):
        viz.draw(Value(1, label="权ж") * 2).save(tmp_path / "a.png")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        viz.draw(Value(1, label="权") * 2).save(tmp_path / "a.svg")
        viz.draw(Value(1, label="ж") * 2).save(tmp_path / "a.png")


def test_draw_dot_takes_graphvizs_own_arguments(neuron, workdir, monkeypatch):
    monkeypatch.setenv("PATH", "")
    dot, viewed = viz.draw_dot(neuron), []
    monkeypatch.setattr(graphviz.Digraph, "_view", lambda _, path, **options: viewed.append(path))
    assert dot.pipe(engine="dot", quiet=True, encoding="utf-8").startswith("<?xml")
    assert dot.pipe("png", renderer="cairo").startswith(b"\x89PNG")
    assert dot.view("seen", quiet=True) == "seen.svg" == viewed[0]
    assert dot.render("a", quiet=True, cleanup=True, format="pdf") == "a.pdf"
    assert dot.render(outfile="sub/b.png") == os.path.join("sub", "b.png")
    files = {file.relative_to(workdir).as_posix() for file in workdir.rglob("*") if file.is_file()}
    assert files == {"seen", "seen.svg", "a.pdf", "sub/b.gv", "sub/b.png"}
    with pytest.raises(FileExistsError):
        dot.render(outfile="sub/b.png", raise_if_result_exists=True)
