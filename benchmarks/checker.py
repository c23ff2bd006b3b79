"""How often the checker catches and names each mistake, and how often it cries wolf.

python -m benchmarks.checker [SEEDS]
"""

import sys
import time
from collections import Counter

from autograd import check_gradient
from nn import check_backprop
from tests.autograd.check.right_formulas import right_formulas
from tests.nn.check.students import MISTAKEN, RIGHT, in_rows


def graded(backprop, seed):
    """Odd seeds take samples as rows, and even seeds as columns."""
    if seed % 2:
        return check_backprop(in_rows(backprop), [4, 3, 3, 2], seed=seed)
    return check_backprop(backprop, [4, 3, 3, 2], samples="columns", seed=seed)


def causes(report):
    return [finding.cause for finding in report.findings if finding.cause not in ("", "raised")]


def main(seeds):
    print("\n| Mistake | Caught | Named |\n|---|---|---|")
    for name, backprop in MISTAKEN.items():
        reports = [graded(backprop, seed) for seed in seeds]
        caught = sum(report.verdict == "wrong" for report in reports)
        print(f"| {name} | {caught} | {sum(causes(report) == [name] for report in reports)} |")
    print("\nThe right pass:", dict(Counter(graded(RIGHT, seed).verdict for seed in seeds)))

    verdicts = Counter()
    for seed in seeds:
        for name, case in right_formulas(seed).items():
            report = check_gradient(*case, seed=seed)
            verdicts[report.verdict] += 1
            if not report:
                print(f"{name}, seed {seed}: {report}")
    print(f"{len(right_formulas(0))} right formulas:", dict(verdicts))

    start = time.perf_counter()
    check_backprop(MISTAKEN["f′ left out"], [784, 30, 10], samples="columns")
    print(f"A wrong pass at 784-30-10: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main(range(int(sys.argv[1]) if sys.argv[1:] else 100))
