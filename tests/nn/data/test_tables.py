import gzip
import tracemalloc

import numpy as np
import pytest

from nn.data.dataset import Dataset, read_dataset, read_inputs, read_sample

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
    "full-width digits": CLEAN.replace("1.5,-2", "１．５,－２"),
    "spaces after quotes": CLEAN.replace("1.5,", '"1.5" ,').replace(",y", ', "y"\t'),
    "a title that names the target": "kind\nTarget,kind,\n" + CLEAN,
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
        (CLEAN.encode("utf-16-le"), "is UTF-16"),
        (CLEAN.encode("utf-16-be"), "is UTF-16"),
        (b"PK\x03\x04\x14\x00\xe8", "a workbook, such as .xlsx"),
        (gzip.compress(CLEAN.encode(), mtime=0), "gzip"),
        ("Title\n" * 51 + CLEAN, "line 52: the header has 51 rows above it, and the limit is 50"),
        (CLEAN.replace("1.5,", '"1.5"0,'), "line 2: .*check its quotes"),
        (CLEAN.replace("0.25", "NA"), '"NA" is not a number: .* --skip-incomplete'),
        (CLEAN.replace("3,y", "3,"), 'line 3, column "kind": the cell is empty.*--skip-incomplete'),
        (CLEAN.replace("kind", "z").replace("x", "kind"), 'no column "kind"; known: "a", "b"'),
        (CLEAN.replace("\n", "\ncm,kg,\n", 1), "line 2, .* If this row holds units, remove it"),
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


@pytest.mark.parametrize("index", ["0123", "3091", "pqrs"])
@pytest.mark.parametrize("features", ["a,b", "0,1"])
def test_an_unnamed_index_is_left_out_and_a_class_is_not_taken_for_the_header(
    index, features, file
):
    rows = CLEAN.replace("a,b,kind", f"{features},y").splitlines()
    text = "".join(f"{first},{row}\n" for first, row in zip(["", *index], rows))
    with pytest.warns(UserWarning) as notes:
        data = read_dataset(file(text), "y")
    assert "left out column #1" in str(notes[0].message)
    assert (data.features, data.X.tolist()) == (features.split(","), X)


def test_a_table_with_no_header_gets_a_note(file):
    with pytest.warns(UserWarning, match="the header looks like a row of data"):
        read_dataset(file(CLEAN.partition("\n")[2] * 2), "x")


@pytest.mark.parametrize("remarks", [["ok"] * 4, ["", "ask again", "", ""]])
def test_a_column_of_remarks_is_left_out(remarks, file):
    text = "".join(f"{row},{r}\n" for row, r in zip(CLEAN.splitlines(), ["Notes", *remarks]))
    with pytest.warns(UserWarning, match='left out "Notes"'):
        assert read_dataset(file(text), "kind").X.tolist() == X


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "column", "counts"),
    [
        ("No", range(1, 21), True),
        ("No", [7 * i % 20 for i in range(20)], True),
        ("userId", range(900, 0, -45), True),
        ("width", range(900, 0, -45), False),
        ("id", [i // 2 for i in range(20)], False),
    ],
)
def test_a_column_that_counts_the_rows_gets_a_note(name, column, counts, file):
    path = file(f"{name},x,y\n" + "".join(f"{n},0.5,{'ab'[n % 2]}\n" for n in column))
    if counts:
        with pytest.warns(UserWarning, match=f"counts the rows.*--ignore {name}$"):
            read_dataset(path, "y")
    assert read_dataset(path, "y", ignore=[name] * counts).features == [name, "x"][counts:]


@pytest.mark.parametrize("gap", ["NA", "?", "n/a", "NULL"])
def test_a_gap_does_not_become_a_class_in_silence(gap, file):
    with pytest.warns(UserWarning, match=r"look like missing values: .* \(line 6\).*--skip-inc"):
        read_dataset(file(CLEAN + f"1,2,{gap}\n" * 2), "kind")


def test_incomplete_rows_are_skipped_and_counted(file):
    path = file(CLEAN + "NA,1,x\n1,,x\n1,-,y\n1,2,?\n8,9,none\n8,9,none\n")
    with pytest.warns(UserWarning, match="skipped 4 incomplete rows of 10, on lines 6, 7, 8 and 9"):
        data = read_dataset(path, "kind", skip_incomplete=True)
    assert (data.X.tolist(), data.classes) == ([*X, [8, 9], [8, 9]], ["none", "x", "y"])


def test_one_sample_is_read_whatever_the_other_rows_lack(file):
    schema = read_dataset(file(CLEAN), "kind").schema(np.arange(4))
    path = file(CLEAN.replace("1.5", "NA").replace("y", "Y"))
    x, y = read_sample(path, schema, 2)
    assert (x.tolist(), y) == (schema.inputs(X[1]).tolist(), 1)
    with pytest.raises(ValueError, match=r'line 2, column "a": "NA" is not a number$'):
        read_sample(path, schema, 1)


def test_reading_takes_a_few_times_the_size_of_the_file(file, monkeypatch):
    monkeypatch.setattr("nn.data.tables.BLOCK", 500)
    rows = (f"{i % 89}.5,{i % 97}.25,{i % 83}.5,{'xy'[i % 2]}\n" for i in range(20_000))
    path = file("a,b,c,kind\n" + "".join(rows))
    tracemalloc.start()
    data = read_dataset(path, "kind")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.X[:, 1].tolist() == [i % 97 + 0.25 for i in range(20_000)]
    assert peak < 6 * path.stat().st_size


@pytest.mark.parametrize("last", [255, 256, -1, 0.5])
def test_numbers_that_do_not_fit_in_a_byte_stay_exact(last, file):
    data = read_dataset(file(f"a,b,y\n0,7,1.5\n255,{last},2.5\n"), "y")
    assert data.X.tolist() == [[0, 7], [255, last]]
    assert data.schema(np.arange(2)).shift == [127.5, (7 + last) / 2]


@pytest.mark.filterwarnings("ignore:.*above the header")
@pytest.mark.parametrize("title", ["y", "Target,y", ",,,,y"])
def test_a_header_of_numbers_is_found_below_a_title_that_names_the_target(title, file):
    data = read_dataset(file(f"{title}\n400,410,420,430,y\n1,2,3,4,0.5\n5,6,7,8,1.5\n"), "y")
    assert (data.features, data.y.tolist()) == (["400", "410", "420", "430"], [0.5, 1.5])
