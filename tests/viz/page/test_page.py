"""The web stepper, in real Chromium."""

import pytest
from playwright.sync_api import expect

import viz
from autograd import Value, trace


def at(page, title):
    expect(page.locator("#step h2")).to_have_text(title)


def shown(page):
    return page.locator("#graph text").all_text_contents()


def test_keys_buttons_the_slider_and_links_all_move(visit, neuron):
    page = visit(neuron)
    at(page, "The inputs")
    for key, title in [
        ("ArrowRight", "Forward: node 1 of 5"),
        ("b", "Forward: node 5 of 5"),
        ("End", "Backward: step 5 of 5"),
        ("ArrowRight", "Backward: step 5 of 5"),
        ("ArrowLeft", "Backward: step 4 of 5"),
    ]:
        page.keyboard.press(key)
        at(page, title)
    assert page.url.endswith("#step=4")
    page.click("#back")
    at(page, "Backward: step 3 of 5")
    page.fill("#slider", "2")
    page.click("#next")
    at(page, "Forward: node 3 of 5")
    at(visit(neuron, "#step=2"), "Backward: step 2 of 5")


def test_play_runs_to_the_end_and_stops(visit, clock, neuron):
    page = visit(neuron)
    page.click("#play")
    clock.run_for(60_000)
    at(page, "Backward: step 5 of 5")
    expect(page.locator("#play")).to_have_text("Play")


def test_values_fill_in_forward_and_gradients_backward(visit, neuron):
    page = visit(neuron)
    assert "value 0.7311" not in shown(page)
    page.keyboard.press("b")
    assert "value 0.7311" in shown(page)
    assert "grad -0.5379" not in shown(page)
    page.keyboard.press("End")
    assert {"grad -0.5379", "grad 0.1058", "grad -0.2115"} <= set(shown(page))


def test_every_step_shows_the_numbers_of_the_trace(visit, network):
    page = visit(network, "#step=0")
    for step in trace(network).steps:
        page.keyboard.press("ArrowRight")
        lines = page.locator("#step .numbers").all_text_contents()
        assert [float(line.split("= ")[-1]) for line in lines] == pytest.approx(
            [edge.contribution for edge in step.edges], rel=1e-3
        )
        totals = page.locator("#totals .changed").all_text_contents()
        assert sorted(float(line.split("= ")[-1]) for line in totals) == pytest.approx(
            sorted(edge.total for edge in step.edges), rel=1e-3
        )
        expect(page.locator(".node.lit")).to_be_in_viewport()


def test_a_network_switches_to_the_scalar_view(visit, network):
    page = visit(network, "#step=14")
    assert "layer 3" in shown(page)
    page.get_by_role("button", name="scalar view").click()
    expect(page.locator(".node.lit")).to_contain_text("z³₂")
    expect(page.locator(".node.lit")).to_be_in_viewport()


def test_the_panel_says_when_the_picture_lacks_the_node(visit):
    page = visit(sum(Value(i) for i in range(400)), "#step=1")
    assert "leaves this node out" not in page.inner_text("#step")
    page.keyboard.press("End")
    expect(page.locator("#step")).to_contain_text("leaves this node out")


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_picking_a_node_shows_where_its_gradient_came_from(by_keyboard, visit):
    x = Value(3, label="x")
    page = visit(x * x + x, "#step=2")
    node = page.locator(".node", has_text="grad 7")
    node.press("Enter") if by_keyboard else node.click()
    assert page.locator("#origin .numbers").all_text_contents() == [
        "= 1 × 1 = 1", "= 1 × 3 = 3", "= 1 × 3 = 3"
    ]  # fmt: skip


def test_the_quiz_hides_a_gradient_until_it_is_typed_or_revealed(visit, neuron):
    page = visit(neuron, "#step=3")
    page.check("#quiz")
    assert "0.1058" not in page.inner_text("body")
    expect(page.locator("#step")).to_contain_text("z = 1")  # all that it takes to work it out
    field = page.locator("#step input")
    field.fill("0.1058")
    field.press("Enter")
    expect(page.locator("#step")).to_contain_text("Not yet")
    field.fill("-0.106")
    field.press("Enter")
    assert "grad -0.1058" in shown(page)
    page.click("#back")
    page.locator("#step").get_by_role("button", name="Reveal", exact=True).click()
    assert "grad -0.5379" in shown(page)


def test_zoom_and_pan_move_the_picture(visit, neuron):
    page = visit(neuron)
    box = page.locator("#box0").bounding_box
    before = box()
    page.click("#zoom-in")
    zoomed = box()
    assert zoomed["width"] == pytest.approx(1.3 * before["width"], rel=0.02)
    page.mouse.move(400, 600)
    page.mouse.down()
    page.mouse.move(450, 600, steps=5)
    page.mouse.up()
    assert box()["x"] == pytest.approx(zoomed["x"] + 50, abs=11)


def test_odd_labels_stay_text(visit, odd_labels):
    labels, root = odd_labels
    page = visit(root, "#step=99")
    assert set(labels) <= set(shown(page))
    assert "∂out/∂(</script><img src=x>) = 1" in page.inner_text("#totals")


def test_dark_and_narrow(visit, network):
    page = visit(network, "#step=14")
    page.set_viewport_size({"width": 360, "height": 640})
    page.check("#dark")
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert int(red) < 60
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for part in "#next", "#step[aria-live] h2", ".node.lit":
        expect(page.locator(part)).to_be_in_viewport()


def test_two_steppers_in_one_notebook_do_not_disturb_each_other(visit, neuron, network):
    frames = (viz.stepper(root)._repr_html_() for root in (neuron, network))
    page = visit('<meta charset="utf-8">' + "".join(frames))
    first, second = (page.frame_locator("iframe").nth(i) for i in (0, 1))
    first.locator("#next").click()
    page.keyboard.press("ArrowRight")
    at(first, "Forward: node 2 of 5")
    at(second, "The inputs")


def test_the_page_is_small_and_grows_linearly(network):
    def size(nodes):
        return len(viz.stepper(sum(Value(i) for i in range(nodes))).html)

    assert len(viz.stepper(network).html.encode()) < 500_000
    assert size(4000) < 4.2 * size(1000)
