"""From a program to a sheet, a solution and a table of marks."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

# z = 0.73*1.9 - 0.21 = 1.177, a = 0.76441, L = 0.05550, dL/da = -0.47118, dL/dw = -0.16122
NEURON = "w = 0.73; x = 1.9; b = -0.21; z = w*x + b # is 1.177\na = sigmoid(z); L = (a - 1)^2"
ANSWERS = ["1.177", "1.18", "0.764", "0.0555", "0.471", "0.161", "0.0848", "0.0849", "0.0619"]
LAYER = "W = random(2, 3); x = random(3, 1); z = W @ x; a = tanh(z); L = sum(a^2)"


def marks(stepgrad, *words, status=0):
    return json.loads(stepgrad("mark", *words, "--json", status=status).stdout)


@pytest.mark.parametrize("format", ["txt", "md", "tex", "html"])
@pytest.mark.parametrize("view", ["scalar", "textbook"])
def test_a_sheet_has_the_inputs_and_no_answer(stepgrad, format, view):
    stepgrad("step", NEURON, "--blank", "--view", view, "-o", f"sheet.{format}")
    sheet = Path(f"sheet.{format}").read_text("utf-8")
    shown = re.sub(r"<style.*?</style>|<[^>]*>", " ", sheet, flags=re.S)
    assert all(number in shown for number in ["0.73", "1.9", "0.21"])
    assert [answer for answer in ANSWERS if answer in shown] == []


@pytest.mark.parametrize("subject", [[NEURON], [LAYER], ["--net", "2,2,1"]])
def test_the_solution_earns_every_point_and_the_sheet_none(stepgrad, subject):
    stepgrad("step", *subject, "--seed", "7", "--blank", "-o", "sheet.txt")
    stepgrad("step", *subject, "--seed", "7", "-o", "solution.txt")
    empty, full = marks(stepgrad, *subject, "--answers", "sheet.txt", "solution.txt")
    assert empty["score"] == 0
    assert full["score"] == full["out_of"] == empty["out_of"] > 5


def test_a_seed_on_the_command_line_wins_over_the_sheet(stepgrad):
    stepgrad("step", LAYER, "--seed", "7", "-o", "solution.txt")
    (script,) = marks(stepgrad, LAYER, "--seed", "8", "--answers", "solution.txt")
    assert script["score"] < script["out_of"]


def test_one_slip_costs_one_point(stepgrad):
    Path("a.txt").write_text("z = 1.177\na = 0.764\ndL/da = -0.236\ndL/dz = -0.0426\nw?\n")
    (script,) = marks(stepgrad, NEURON, "--answers", "a.txt")
    assert [a["mark"] for a in script["answers"]] == ["right", "right", "wrong", "carried", "wrong"]
    assert (script["file"], script["score"], script["out_of"]) == ("a.txt", 3, 5)


def test_a_file_that_cannot_be_read_stops_no_other(stepgrad):
    Path("a.txt").write_text("z = 1.18")
    lost, found = marks(stepgrad, NEURON, "--answers", "lost.txt", "a.txt", status=2)
    assert "lost.txt" in lost["error"] and found["score"] == 1


def test_a_folder_is_a_class_and_its_text_stays_text_in_a_spreadsheet(stepgrad):
    Path("class").mkdir()
    for name, text in {"s10": "z = -1.18", "s2": "z = -1.177", "s3": "@SUM(A1) = 1"}.items():
        Path(f"class/{name}.txt").write_text(text)
    Path("=1+1.txt").write_text("z = 1.2")
    printed = stepgrad("mark", NEURON, "--answers", "class", "=1+1.txt", "-o", "marks.csv").stdout
    assert re.search(r"2 files +z +the wrong sign", printed)
    rows = list(csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [Path(row[0]).name for row in rows[1:4]] == ["s2.txt", "s3.txt", "s10.txt"]
    assert [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))] == []


def test_the_marks_do_not_overwrite_an_answer_file(stepgrad):
    Path("a.csv").write_text("z = 1.18")
    stepgrad("mark", NEURON, "--answers", "a.csv", "-o", "a.csv", status=2)
    assert Path("a.csv").read_text() == "z = 1.18"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("program", [NEURON, LAYER])
def test_a_sheet_compiles(stepgrad, program):
    stepgrad("step", program, "--blank", "-o", "sheet.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "sheet.tex"]
    run = subprocess.run(command, capture_output=True)
    assert run.returncode == 0, run.stdout[-1000:]


def test_what_the_output_does_not_use_is_marked_too(stepgrad):
    Path("a.txt").write_text("k = 5\nV = [5, 10]\ndL/dU = [0, 0]\ndL/dk = 1")
    program = "x = 2; U = [1, 2]; k = 3*x; V = U*k; L = x^2"
    (script,) = marks(stepgrad, program, "--answers", "a.txt")
    assert [a["mark"] for a in script["answers"]] == ["wrong", "carried", "right", "wrong"]


def test_a_file_with_no_answer_says_so(stepgrad):
    Path("a.txt").write_text("# to do\n")
    assert "a.txt holds no answer" in stepgrad("mark", NEURON, "--answers", "a.txt").stderr


def test_a_sheet_that_was_set_with_other_inputs_says_so(stepgrad):
    stepgrad("step", NEURON, "x=3", "-o", "a.txt")
    assert "another x:" in stepgrad("mark", NEURON, "--answers", "a.txt").stderr
    assert stepgrad("mark", NEURON, "x=3", "--answers", "a.txt").stderr == ""


def test_what_a_folder_holds_beside_answer_files_is_named(stepgrad):
    Path("class").mkdir()
    Path("class/a.txt").write_text("z = 1.18")
    Path("class/b.docx").touch()
    assert "b.docx" in stepgrad("mark", NEURON, "--answers", "class").stderr


def test_the_unnamed_nodes_of_the_diagram_can_be_answered(stepgrad):
    Path("a.txt").write_text("v1 = 1.5\nz = 1.29\ndL/dv2 = -0.432\ndv1/dw = 1.9\nv9 = 1")
    (script,) = marks(stepgrad, NEURON, "--answers", "a.txt")  # v1 = w*x, v2 = a - 1
    marked = [answer["mark"] for answer in script["answers"]]
    assert marked == ["wrong", "carried", "carried", "right", "wrong"]


def test_a_sheet_cuts_only_the_inputs_that_never_end(stepgrad):
    sheet = stepgrad("step", "a = 1/3; b = 1.00000001; L = a*b", "--blank").stdout
    assert "a = 0.333333\n" in sheet and "b = 1.00000001\n" in sheet
