"""Finding one's way in the picture, in Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import nn
import viz
from autograd import trace, why

MAZUR = (Path(__file__).parents[3] / "examples/mazur.txt").read_text("utf-8")


def width(page):
    return page.locator("#box0").bounding_box()["width"]


@pytest.fixture
def wide_batch():
    model = nn.MLP(2, [12, 10, 2], "relu", "linear", seed=0)
    return nn.loss(model, [[0.5, -0.2], [1, 2]], [[1, 0], [0, 1]], "cross_entropy")


def test_the_picture_follows_the_sample_and_the_neuron(visit, wide_batch):
    page, recorded = visit(wide_batch, "#step=0"), trace(wide_batch)
    page.fill("#find", "w2_1_1")  # the whole list of totals would only take time
    walk = """(count) => Array.from({ length: count }, () => {
      document.getElementById("next").click();
      return [".node.lit", "#legend"].map((part) => document.querySelector(part)?.textContent);
    })"""
    for step, (lit, legend) in zip(recorded.steps, page.evaluate(walk, len(recorded.steps))):
        assert lit, step.name
        if place := recorded.records[step.node].place:
            assert place._replace(role="a").shown() + " = " in lit
            assert f"sample {place.sample} of 2" in legend


def test_any_gradient_is_found_by_name(visit, wide_batch):
    page = visit(wide_batch, "#step=999")
    page.keyboard.type("/dL/dw3_7_11\n")
    expect(page.locator("#origin h2")).to_have_text("Where ∂L/∂w³₇,₁₁ came from")
    shown = page.get_attribute("#origin .upstream data", "value")
    assert float(shown) == trace(wide_batch).grads["w3_7_11"]
    expect(page.locator("#fields input")).to_have_count(1)


def test_a_weight_a_bias_and_a_total_open_on_a_click(visit, network):
    page = visit(network, "#step=99")
    heading = page.locator("#origin h2")
    page.locator("#graph text", has_text="b = ").first.click()
    expect(heading).to_have_text("Where ∂L/∂b²₁ came from")
    on_the_line = """(path) => {
      const point = path.getPointAtLength(0.2 * path.getTotalLength());
      const { x, y } = point.matrixTransform(path.getScreenCTM());
      return { x, y };
    }"""
    point = page.locator("#link0 path").first.evaluate(on_the_line)
    page.mouse.click(point["x"], point["y"])
    expect(heading).to_have_text("Where ∂L/∂w²₁₁ came from")
    page.locator("#totals li", has_text="w⁴₂₃").locator("data").click()
    expect(heading).to_have_text("Where ∂L/∂w⁴₂₃ came from")


@pytest.mark.parametrize(
    "text", ["a = relu(w - x); L = 3*a + relu(a - 1)", "L = w*x - x*w", "L = (w*x)*(x - 2)"]
)
def test_a_zero_gradient_gets_the_cause_that_why_gives(text, visit, formula):
    root = formula(text, "w=1.5", "x=2")
    page = visit(root, "#step=99")
    page.get_by_role("button", name="∂L/∂w").click()
    expect(page.locator("#origin .note")).to_have_text(f"It is zero: {why(root, 'w').cause}.")


def test_a_total_so_far_does_not_look_finished(visit, formula):
    page = visit(formula("v = x^2; L = 3*x + v", "x=1"), "#step=2")
    expect(page.locator("#graph .so-far")).to_have_text(re.compile(r"grad [23]\+…"))
    expect(page.get_by_text("the total so far")).to_be_visible()
    page.keyboard.press("End")
    assert "grad 5" in page.locator("#graph text").all_text_contents()
    expect(page.get_by_text("the total so far")).to_be_hidden()


def test_the_colours_are_those_of_the_drawing(visit, network):
    page = visit(network, "#step=99")
    fills = page.evaluate(
        "[...document.querySelectorAll('.node > path')].map((x) => x.style.fill).join()"
    )
    found = {bytes(map(int, rgb)).hex() for rgb in re.findall(r"(\d+), (\d+), (\d+)", fills)}
    drawn = set(re.findall(r'fillcolor="#(\w+)"', viz.draw(network, "neuron").source))
    assert found - {"ffffff"} == drawn - {"ffffff", "eeeeee"}


def test_mazurs_graph_opens_whole_and_readable_and_a_zoom_stays(visit, formula):
    page = visit(formula(MAZUR), "#step=9")
    frame = page.locator("#graph").bounding_box()
    whole = page.locator("#graph .graph").bounding_box()
    assert whole["width"] <= frame["width"] + 1
    assert whole["height"] <= frame["height"] + 1
    assert 16 * page.evaluate("document.querySelector('#graph svg').getScreenCTM().a") >= 12
    expect(page.locator(".node.lit")).to_have_count(1)
    page.click("#zoom-in")
    zoomed = width(page)
    page.set_viewport_size({"width": 1000, "height": 600})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert width(page) == pytest.approx(zoomed, rel=0.01)


def test_on_a_phone_a_pinch_zooms_and_buttons_fit_a_finger(browser, saved, network):
    page = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.goto(saved(network, lr=1) + "#step=14")
    sizes = [button.bounding_box() for button in page.locator("button:visible").all()]
    assert min(size["height"] for size in sizes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    before, frame = width(page), page.locator("#graph").bounding_box()
    touches = page.context.new_cdp_session(page)
    for kind, gap in ("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0):
        fingers = [{"x": 195 + side * gap, "y": frame["y"] + 100} for side in (-1, 1) if gap]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.evaluate("new Promise(requestAnimationFrame)")
    assert width(page) == pytest.approx(2 * before, rel=0.03)
    page.close()


def test_the_page_says_what_it_is_about_and_what_names_mean(visit, network):
    page = visit(network, about="Row 3 of <b>iris</b>", meanings={"a1_2": "<i>sepal width"})
    expect(page.locator("header")).to_contain_text("Row 3 of <b>iris</b>")
    expect(page.locator("#graph")).to_contain_text("<i>sepal width")
    expect(page.get_by_label("a¹₂ (<i>sepal width)")).to_have_value("-0.2")
