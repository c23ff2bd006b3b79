import shutil
import subprocess

import pytest

import viz
from autograd import Value, derive, from_text


def test_both_forms_typeset_the_chain_rule(neuron):
    line = (
        r"\frac{\partial L}{\partial z} &\mathrel{+}= \frac{\partial L}{\partial a} \cdot a \cdot "
        r"\left(1 - a\right) = -0.5379 \times 0.1966 = -0.1058"
    )
    handout = viz.handout(neuron)
    assert line in handout.latex
    assert line in handout.markdown


def test_network_names_get_their_indices(network):
    assert "{w^{2}_{13}}" in viz.handout(network).latex
    assert r"\theta {}_{1}" in viz.handout(Value(1, label="θ₁") * 2).latex


@pytest.mark.parametrize("label", [r"\input{x}", "$$ <b>", "[a](b)", "a_b%"])
def test_a_label_cannot_act_as_markup(label):
    handout = viz.handout(Value(2, label=label) * 3)
    assert label not in handout.latex + handout.markdown


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_with_odd_labels(odd_labels, network, tmp_path):
    viz.handout(odd_labels[1] * network).save(tmp_path / "steps.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "steps.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-1000:]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        (r"\input{x}", r"\mathit{{\backslash }input{\{}x{\}}}"),
        ("$$ <b>", r"\mathit{{\$}{\$}{\;}{<}b{>}}"),
        ("[a](b)", r"\mathit{{[}a{]}{(}b{)}}"),
        ("a_b%", r"\mathit{a{\_}b{\%}}"),
    ],
)
def test_each_special_character_of_a_label_is_escaped(label, written):
    handout = viz.handout(Value(2, label=label) * 3)
    assert f"{written} &= 2" in handout.latex
    assert f"{written} &= 2" in handout.markdown


def test_matrices_are_typeset_in_the_textbook_view():
    handout = viz.handout(from_text("W = [[1, 2], [3, 4]]; x = [1, -1]; a = W @ x; L = sum(a)"))
    rule = r"\frac{\partial L}{\partial W} &= \frac{\partial L}{\partial a} \, {x}^{\top}"
    for text in handout.latex, handout.markdown:
        assert rule in text and r"\begin{bmatrix} 1 & -1 \\ 1 & -1 \end{bmatrix}" in text


def test_a_networks_delta_is_a_letter_that_latex_has(network):
    latex = viz.handout(network, view="textbook").latex
    assert r"{\delta ^{2}_{}}" in latex and "U+" not in latex


def test_names_are_set_as_by_hand_unless_two_would_look_alike():
    root = from_text("y_hat = theta2*W_xh; L = y_hat*h1*h_1", theta2=1, W_xh=2, h1=3, h_1=4)
    for latex in viz.handout(root).latex, derive(root).latex:
        for name in r"\hat{y}", r"\theta _{2}", "W_{xh}", r"\mathit{h1}", r"\mathit{h{\_}1}":
            assert name in latex


def test_a_long_sum_goes_on_in_the_next_row():
    root = from_text("L = " + " + ".join(f"sin({n}*x)" for n in range(2, 30)), x=1)
    rows = derive(root).sections[1][1]
    assert len(rows) > 2 and rows[1].startswith(r"&\quad + ")
    assert "".join(rows).count("cos") == 28
