"""The live page on a 4-3-3-2 network: its size, and the time from an edit to the next picture."""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import nn
import viz

EDITS = 40
VIEWS = ["neuron", "scalar", "textbook"]


def main() -> None:
    model = nn.MLP(4, [3, 3, 2], "sigmoid", "sigmoid", seed=0)
    stepper = viz.stepper(nn.loss(model, [[0.5, -0.2, 0.8, 0.1]], [[1, 0]], "half_sse"), lr=0.5)
    print(f"The page of 4-3-3-2: {len(stepper.html.encode()) / 1000:.0f} kB")
    timed_edit = Path(__file__).with_suffix(".js").read_text()
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        stepper.save(file := Path(folder, "page.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for view in VIEWS:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(f"{file.as_uri()}#step=99&view={view}")
            times = [page.evaluate(timed_edit, edit / 10) for edit in range(1, EDITS + 1)]
            middle, most = statistics.median(times), max(times)
            print(f"  an edit in the {view} view shows in {middle:.0f} ms, at most {most:.0f} ms")
            page.close()


if __name__ == "__main__":
    main()
