"""Checking gradients that are claimed in formula text: `w = 2*(a - y)*x`."""

import re
from collections.abc import Iterable
from typing import Any

from autograd.check.report import Report
from autograd.check.verdict import check_holding
from autograd.formula.code import Statement, evaluate, names_in
from autograd.formula.parser import Parser
from autograd.formula.program import Program
from autograd.formula.tokens import FormulaError, plain, statements
from autograd.formula.vocabulary import Vocabulary
from autograd.wording.text import quoted, suggestion

_LEIBNIZ = re.compile(r"(?:^|(?<=[;\n]))\s*[d∂](\w+)\s*/\s*[d∂](?=\w+\s*=)")


def check_claims(program: Program, texts: Iterable[str], tolerance: float, seed: int) -> Report:
    """Each claim is `name = formula` or `dL/dname = formula`, in any of the program's names."""
    names = list(program.run(program.inputs)[1])
    claims: dict[str, Statement] = {}
    for text in texts:
        try:
            for name, claim in _parse(text, names, program.body[-1].name):
                if claims.setdefault(name, claim) is not claim:
                    raise claim.start.error(f"there are two claims about {quoted(name)}")
        except FormulaError as error:
            raise FormulaError(f"in the claim, {error}") from None
    if not claims:
        raise FormulaError("there is no claim: write one like w = 2*x")

    # A computed name is checked through a nudge that is added to it, and stays at 0.
    nudged = [name for name in claims if name not in program.inputs]

    def run(at: dict[str, Any]) -> Any:
        inputs = {name: at[name] for name in program.inputs}
        return program.run(inputs, {name: at[name] for name in nudged})

    def formula(**at: Any) -> dict[str, Any]:
        scope = run(at)[1] | {name: at[name] for name in program.inputs}
        return {name: evaluate(claim.code, scope) for name, claim in claims.items()}

    at = program.inputs | dict.fromkeys(nudged, 0.0)
    return check_holding(nudged, lambda **at: run(at)[0], formula, at, tolerance, seed)


def _parse(text: str, names: list[str], output: str | None) -> Iterable[tuple[str, Statement]]:
    def blank(match: re.Match[str]) -> str:
        if output and match[1] != output and match[1] in names:
            raise FormulaError(f"only derivatives of the output, {quoted(output)}, are checked")
        return re.sub(r"\S", " ", match[0])

    for tokens in statements(_LEIBNIZ.sub(blank, plain(text))):
        if tokens[1].text != "=":
            raise tokens[0].error("say whose gradient this is: write name = ...")
        parser = Parser(tokens, Vocabulary(set(names)), 2)
        claim = Statement(tokens[0].text, parser.expression(), tokens[0], (1, 1))
        parser.finish()
        for name, token in [(tokens[0].text, claim.start), *names_in(claim.code)]:
            if name not in names and name[0] == "d" and name[1:] in names:
                raise token.error("a claim cannot use another derivative: write that one out")
            if name not in names:
                raise token.error(f"the program has no {quoted(name)}{suggestion(name, names)}")
        yield tokens[0].text, claim
