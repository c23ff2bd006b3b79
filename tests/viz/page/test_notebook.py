"""The stepper in a real Jupyter server, which the test starts on this machine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

CELL = """\
import viz
from autograd import array
viz.stepper((array([1, 3], "x") ** 2).sum())"""


@pytest.fixture
def jupyter(tmp_path):
    """Gives a function from a notebook's name to its address."""
    home = tmp_path / "jupyter"
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    settings = dict.fromkeys(folders, str(home)) | {"PYTHONPATH": str(Path(__file__).parents[3])}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command = [sys.executable, "-m", "notebook", *options, *offline]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | settings) as server:
        try:
            started, deadline = home / f"jpserver-{server.pid}.json", time.monotonic() + 90
            while not (started.exists() and started.read_text()):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            found = json.loads(started.read_text())
            yield lambda name: f"{found['url']}notebooks/{name}?token={found['token']}"
        finally:
            server.terminate()


def test_it_says_why_it_is_missing_and_is_live_once_the_cell_is_run(browser, jupyter, tmp_path):
    names = {}
    exec(CELL.replace("viz.stepper", "page = viz.stepper"), names)
    stored = nbformat.v4.new_output("display_data", {"text/html": names["page"]._repr_html_()})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL, outputs=[stored])])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "from_someone_else.ipynb")

    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(90_000)
    page.add_locator_handler(page.locator(".jp-Dialog-button").last, lambda ok: ok.click())
    with page.expect_websocket(lambda socket: "/api/kernels/" in socket.url):
        page.goto(jupyter("from_someone_else.ipynb"))
    page.get_by_text("only if it is trusted").wait_for()

    frame, deadline = page.locator(".jp-OutputArea iframe"), time.monotonic() + 90
    while not frame.count():  # until its kernel is up, Jupyter ignores the keys or shows a dialog
        assert time.monotonic() < deadline
        if page.inner_text(".jp-InputPrompt") == "[ ]:":
            page.locator(".cm-content").press("Control+Enter")
        page.wait_for_timeout(500)
    stepper = frame.content_frame
    stepper.get_by_label("x[2]").fill("5")
    stepper.locator("#next").click()
    page.keyboard.press("End")
    stepper.locator('#step .result [title="x[2]"]').click()
    expect(stepper.locator("#origin .upstream")).to_have_text("∂out/∂x[2] = 10")
    page.close()
