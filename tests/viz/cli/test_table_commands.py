import csv
import io
import json
import math
import statistics
from pathlib import Path

import pytest

import nn

IRIS = "examples/iris.csv"
TRAIN = "train", IRIS, "--target", "species"


def test_iris_reaches_95_percent_with_the_defaults(stepgrad):
    runs = [json.loads(stepgrad(*TRAIN, "--json", "--seed", str(s)).stdout) for s in range(5)]
    assert statistics.mean(run["test_accuracy"] for run in runs) >= 0.95
    assert {(run["train_rows"], run["test_rows"]) for run in runs} == {(120, 30)}


def test_a_saved_model_predicts_and_steps_on_a_real_row(stepgrad):
    stepgrad(*TRAIN, "-o", "iris.safetensors")
    rows = list(csv.DictReader(stepgrad("predict", "iris.safetensors", IRIS).stdout.splitlines()))
    assert len(rows) == 150
    assert [rows[i]["species"] for i in (0, 50, 100)] == ["setosa", "versicolor", "virginica"]
    words = "--model", "iris.safetensors", "--data", IRIS, "--row", "51", "--json"
    stepped = json.loads(stepgrad("step", *words).stdout)
    assert math.exp(-stepped["value"]) == pytest.approx(float(rows[50]["probability"]), rel=1e-5)


def test_regression_predicts_in_the_tables_units(stepgrad, workdir):
    rows = (f"{a},{b},{1000 + 30 * a - 20 * b}\n" for a in range(10) for b in range(10))
    (workdir / "line.csv").write_text("a,$b$,y\n" + "".join(rows))
    (workdir / "new.csv").write_text("$b$;a\n2,5;4,5\n")
    run = stepgrad("train", "line.csv", "--target", "y", "-o", "m", "--plot", "p.svg", "--json")
    scores = json.loads(run.stdout)
    assert (scores["task"], "test_accuracy" in scores) == ("regression", False)
    assert float(stepgrad("predict", "m", "new.csv").stdout.split()[1]) == pytest.approx(
        1085, abs=5
    )
    assert ">$b$<" in (workdir / "p.svg").read_text("utf-8")


def test_two_features_get_a_decision_boundary(stepgrad, workdir):
    stepgrad(*TRAIN, "--ignore", "sepal_length", "--ignore", "sepal_width", "--plot", "p.svg")
    picture = (workdir / "p.svg").read_text("utf-8")
    assert all(words in picture for words in ("Training loss", "Decision boundary", "virginica"))


def test_class_names_cannot_run_in_a_spreadsheet(stepgrad, workdir):
    (workdir / "t.csv").write_text("x,@y\n" + "0,=1+1\n5,-1\n" * 5)
    stepgrad("train", "t.csv", "--target", "@y", "-o", "m")
    stepgrad("predict", "m", "t.csv", "-o", "out.csv")
    lines = (workdir / "out.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines[:3]] == ["'@y", "'=1+1", "-1"]


def test_an_input_is_never_overwritten(stepgrad, workdir):
    (workdir / "t.csv").write_text(text := "x,y\n" + "0,a\n5,b\n" * 5)
    result = stepgrad("train", "t.csv", "--target", "y", "-o", "t.csv", status=2)
    assert "is also an input" in result.stderr
    assert (workdir / "t.csv").read_text() == text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", IRIS, "--target", "petal_width"], "pass --ignore"),
        (["train", "none.csv", "--target", "y"], "none.csv: No such file"),
        ([*TRAIN, "--hidden", "0"], "at least 1"),
        ([*TRAIN, "--plot", "p.gif"], "the endings are"),
        ([*TRAIN, "--optimizer", "sgd", "--lr", "1e200"], "smaller learning rate"),
        (["predict", IRIS, IRIS], "not a safetensors file"),
    ],
)
def test_bad_input_is_a_message_and_status_2(words, message, stepgrad):
    assert message in stepgrad(*words, status=2).stderr


def test_class_names_come_out_as_they_went_in(stepgrad, workdir):
    names = ["New\xa0York", "می\u200cخواهم", "👩\u200d🔬", "山田\u3000太郎", "two\nlines"]
    rows = "".join(f'{i},"{name}"\n' for i, name in enumerate(names)) * 4
    (workdir / "t.csv").write_text("x,y\n" + rows, "utf-8")
    stepgrad("train", "t.csv", "--target", "y", "-o", "m")
    found = csv.DictReader(io.StringIO(stepgrad("predict", "m", "t.csv").stdout))
    assert [row["y"] for row in found] == names * 4


def test_a_skipped_row_keeps_its_place_among_the_predictions(stepgrad, workdir):
    (workdir / "t.csv").write_text("x,y\n" + "0,a\nNA,a\n5,b\n" * 5)
    assert "--skip-incomplete" in stepgrad("train", "t.csv", "--target", "y", status=2).stderr
    stepgrad("train", "t.csv", "--target", "y", "-o", "m", "--skip-incomplete")
    result = stepgrad("predict", "m", "t.csv", "--skip-incomplete")
    assert [line.split(",")[0] for line in result.stdout.split()] == ["y", *["a", "", "b"] * 5]
    assert "skipped 5 incomplete rows of 15" in result.stderr


def test_a_model_that_holds_a_nan_predicts_nothing(stepgrad):
    stepgrad(*TRAIN, "--epochs", "1", "-o", "m")
    net = nn.load("m")
    net.weights[0][0, 0] = math.nan
    nn.save(net, "m")
    assert "row 1 is not finite" in stepgrad("predict", "m", IRIS, status=2).stderr


def test_scores_and_predictions_are_the_same_in_small_pieces(stepgrad, monkeypatch):
    def run():
        scores = json.loads(stepgrad(*TRAIN, "--epochs", "2", "--json", "-o", "m").stdout)
        return scores["train_loss"], scores["train_accuracy"], stepgrad("predict", "m", IRIS).stdout

    loss, accuracy, predictions = run()
    monkeypatch.setattr("nn.vector.network.NUMBERS_IN_A_PIECE", 1)
    assert run() == (pytest.approx(loss, rel=1e-12), accuracy, predictions)


def test_the_model_and_the_plot_cannot_share_a_name(stepgrad, workdir):
    assert "two outputs" in stepgrad(*TRAIN, "-o", "a.png", "--plot", "./a.png", status=2).stderr
    assert not (workdir / "a.png").exists()


def test_a_network_too_large_for_values_trains_and_is_checked_in_part(stepgrad, monkeypatch):
    monkeypatch.setattr("nn.scalar.network.MOST_PARAMETERS", 1000)
    monkeypatch.setattr("nn.check.crosscheck.MOST_PARAMETERS", 500)
    result = stepgrad(*TRAIN, "--hidden", "50,50", "--epochs", "1", "-o", "m")
    assert "part of the network" in result.stderr
    assert nn.load("m").sizes == [4, 50, 50, 3]


def test_an_empty_row_that_shifts_the_predictions_is_told(stepgrad):
    Path("t.csv").write_text("a,kind\n" + "".join(f"{i % 7 / 7},{i % 2}\n" for i in range(20)))
    stepgrad("train", "t.csv", "--target", "kind", "--epochs", "1", "-o", "m")
    Path("new.csv").write_text('a,remark\n1,"two\nlines"\n2,\n\n')
    assert stepgrad("predict", "m", "new.csv").stderr == ""
    Path("new.csv").write_text("a,remark\n1,\n,\n2,\n")
    assert "1 empty row" in stepgrad("predict", "m", "new.csv").stderr
