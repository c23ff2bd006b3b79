import errno
import os
from pathlib import Path

import pytest

from viz.output import check_outputs


@pytest.fixture
def notes(workdir):
    Path("notes.md").write_text("y = x^2")
    Path("folder").mkdir()
    os.symlink("notes.md", "soft.md")
    os.link("notes.md", "hard.md")
    os.symlink(".", "here")


@pytest.mark.parametrize(
    "name", ["notes.md", "./notes.md", "folder/../notes.md", "here/notes.md", "soft.md", "hard.md"]
)
def test_an_input_is_known_by_any_spelling_or_link(name, notes):
    with pytest.raises(ValueError, match="is also an input"):
        check_outputs([None, name], [None, "notes.md"])


@pytest.mark.parametrize("names", [("new.png", "here/new.png"), ("hard.md", "soft.md")])
def test_two_outputs_cannot_share_a_file(names, notes):
    with pytest.raises(ValueError, match="named for two outputs"):
        check_outputs(names)


def test_other_outputs_pass_and_nothing_is_left_behind(notes):
    check_outputs(["folder/a.png", "folder/b.png", "notes.md"], ["y = x\0", "x+" * 9999, "-"])
    assert os.listdir("folder") == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("none/a.png", "does not exist"), ("folder", "not a regular file"), ("a" * 999, "too long")],
    ids=["no folder", "a folder", "a long name"],
)
def test_a_place_that_takes_no_file_is_refused(name, cause, notes):
    with pytest.raises(OSError, match=cause):
        check_outputs([name])


def test_train_finds_a_read_only_folder_before_it_trains(stepgrad, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "touch", read_only)
    result = stepgrad("train", "examples/iris.csv", "--target", "species", "-o", "m", status=2)
    assert result.stderr.startswith("error: cannot write m: its folder takes no file (Read-only")
