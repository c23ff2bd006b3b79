import numpy as np
import pytest

from nn.data.dataset import Dataset, read_dataset, read_inputs

CLEAN = "a,b,kind\n1.5,-2,x\n0.25,3,y\n4,5.125,x\n6,7,y\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
X = [[1.5, -2], [0.25, 3], [4, 5.125], [6, 7]]


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "a title": "Measurements, 2024\n\n" + CLEAN,
    "a padded title": "Messung;;\n;;\n" + GERMAN,
    "a typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.filterwarnings("ignore:.*above the header")
@pytest.mark.parametrize("text", SAME.values(), ids=list(SAME))
def test_a_table_as_people_save_it_reads_like_the_clean_one(text, file):
    data = read_dataset(file(text), "kind")
    assert (data.features, data.classes) == (["a", "b"], ["x", "y"])
    assert (data.X.tolist(), data.y.tolist()) == (X, [0, 1, 0, 1])


def test_rows_above_the_header_are_not_dropped_in_silence(file):
    with pytest.warns(UserWarning, match="passed over 1 row above the header"):
        read_dataset(file("Title\n" + CLEAN), "kind")


@pytest.mark.parametrize("cell", ["1,455", "1.455"])
def test_between_semicolons_possible_thousands_get_a_note(cell, file):
    with pytest.warns(UserWarning, match=f'line 3, column "y": "{cell}" could be a decimal or'):
        data = read_dataset(file(f"x;y\n1;904\n2;{cell}\n"), "y")
    assert data.y.tolist() == [904, 1.455]


def test_prices_are_not_taken_for_classes(file):
    with pytest.raises(ValueError, match=r'line 2, column "y": "\$0" is not a number'):
        read_dataset(file("x,y\n" + "".join(f"{i},${i}\n" for i in range(30))), "y")


@pytest.mark.parametrize("twin", ["X", "ｘ"])
def test_classes_that_look_like_typing_slips_get_a_warning(twin, file):
    with pytest.warns(UserWarning, match=f'differ only in case or spacing: "x" and "{twin}"'):
        read_dataset(file(CLEAN.replace("y", twin)), "kind")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.25", ""), 'line 3, column "a": the cell is empty'),
        (CLEAN.replace("5.125", "n/a"), 'line 4, column "b": "n/a" is not a number'),
        (CLEAN.replace("5.125", "inf"), '"inf" is not a number'),
        (CLEAN.replace("5.125", '"5,125"'), "could be a decimal or thousands"),
        (GERMAN.replace("5,125", "5.125"), "use one decimal mark"),
        (CLEAN.replace("6,7,y", "6,7"), "line 5: this row has 2 cells"),
        (CLEAN.replace("6,7", '6,"7'), "line 5: .*check its quotes"),
        (CLEAN.replace("kind", "kinds"), 'no column "kind"; did you mean "kinds"'),
        (CLEAN.replace("b", "a"), '2 columns named "a"'),
        (CLEAN.replace("a,", ",", 1), "column #1 has no name"),
        (CLEAN.replace("y", "é").encode("latin-1"), "line 3: the encoding is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("y", "x"), "needs 2 to 1,000 classes"),
        ("a,b,kind\n", "no rows"),
        ("", "is empty"),
    ],
)
def test_a_bad_table_names_the_cause_and_its_place(content, message, file):
    with pytest.raises(ValueError, match=message):
        read_dataset(file(content), "kind")


@pytest.mark.parametrize(
    ("targets", "task", "classes"),
    [
        ([0, 1, 2] * 4, None, ["0", "1", "2"]),
        (["+2", "10.0", "10", "2.0"], None, ["2", "10"]),
        ([0.5, 1.5] * 4, None, None),
        (range(12), None, None),
        ([0, 1, 2] * 4, "regression", None),
        ([0.5, 1.5] * 4, "classification", ["0.5", "1.5"]),
    ],
)
def test_classes_are_told_from_quantities(targets, task, classes, file):
    text = "x,y\n" + "".join(f"{i},{y}\n" for i, y in enumerate(targets))
    assert read_dataset(file(text), "y", task=task).classes == classes


def test_the_split_is_stratified_and_scaling_ignores_the_test_rows():
    y = np.repeat([0, 1], [40, 10])
    data = Dataset(["x"], "y", ["p", "q"], np.arange(50.0)[:, None], y)
    train, test = data.split(0.2, seed=3)
    assert np.bincount(y[test]).tolist() == [8, 2]
    assert sorted([*train, *test]) == list(range(50))
    before = data.schema(train)
    data.X[test] = 1e9
    assert data.schema(train) == before


def test_inputs_are_matched_by_name(file):
    schema = read_dataset(file(CLEAN), "kind").schema(np.arange(4))
    found = read_inputs(file("note,B,a\nhello,-2,1.5\n"), schema)
    assert found.tolist() == schema.inputs(X[:1]).tolist()
