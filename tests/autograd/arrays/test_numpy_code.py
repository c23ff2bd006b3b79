"""The same NumPy code on floats and on Values: NumPy gives the values, and the complex step or
differences of its values give the gradients."""

import operator

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from autograd import Op, Value, sigmoid
from autograd.arrays import Array, Origin, array, as_array, logsumexp, softmax

SHAPES = {"A": (3, 4), "B": (4, 2), "S": (3, 3), "T": (2, 3, 4), "u": (3,), "v": (4,)}
NAMES = {"np": np, "windows": sliding_window_view, "C": np.arange(12.0).reshape(3, 4) / 7 - 0.5}

ANALYTIC = """
A + v; A - u[:, None]; 2 * A; 1 / (A + 9); (A + 9) ** v; 2 ** A; -A; +A; A * C; C - A; A / (C + 1)
A + [1, 2, 3, 4]; u[0] * A; A / (u[1] + 9); np.float64(2) * A; A + [v[0], 1, v[2], 2]; A ** 2
np.exp(A); np.log(A + 9); np.tanh(A); np.sqrt(A + 9); np.square(A); np.reciprocal(A + 9)
np.log1p(A * A); np.sin(A) * np.cos(v); np.power(A, 3); np.add(A, A, dtype=A.dtype); np.exp2(A)
A @ B; A @ v; u @ A; v @ v; C @ B; A.T @ C; T @ B; S @ T; u @ T; T @ v; A @ [1, 2, 3, 4]
A[:, :0] @ B[:0]; A.dot(B); np.dot(u, A); np.dot(2, A); np.dot(u[0], A); np.dot(T, B); np.dot(S, T)
np.outer(u, v); np.outer(A, [1, 2]); np.inner(A, A); np.inner(v, v); np.kron(S, B)
np.tensordot(T, A); np.tensordot(T, B, 1); np.tensordot(A, T, axes=([0], [1]))
np.einsum("ij,jk->ik", A, B); np.einsum("ij,jk", C, B); np.einsum("i,ij,j", u, A, v)
np.einsum("...j,j", T, v); np.einsum("ii", S); np.einsum("ii->i", S); np.einsum("ij->ji", A)
np.einsum("bij->j", T); np.einsum("bij,bkj->bik", T, T, optimize=True); np.einsum("i,j", u, v)
np.einsum(",i", u[0], v); np.einsum("ij,ij->", A, A); np.einsum("ij,k->i", A, u)
np.convolve(v, u); np.convolve(v, u, "same"); np.convolve(C[0], u, mode="valid")
np.linalg.multi_dot([S, A, B]); np.linalg.matrix_power(S, 3); np.linalg.matrix_power(S, 0) * S
A.sum(); A.sum(0); np.sum(A, axis=-1, keepdims=True); T.sum(axis=(0, 2)); A.sum(keepdims=True)
A.sum(axis=()); A[:0].sum(0) + v; sum(A); np.sum([A, A * A], axis=0); np.sum(a=A, axis=1)
A.mean(); T.mean(1); np.mean(T, (1, 2), keepdims=True); np.mean([u.sum(), v[0]])
A.prod(); A.prod(1); A[:1].prod(0); A.cumsum(); np.cumsum(A, axis=1); A.cumprod(0)
np.trace(S); S.trace(1); np.trace(T, axis1=1, axis2=2); np.diff(A); np.diff(A, 2, axis=0)
np.average(A); np.average(A, axis=0, weights=[1, 2, 3]); np.average(C, 1, v * v)
np.add.reduce(A); np.multiply.reduce(A, 1, keepdims=True); np.subtract.reduce(A, 0)
np.add.accumulate(A, 1); np.subtract.outer(u, A); np.multiply.outer([1, 2], v); np.polyval(u, A)
A.T; T.transpose(1, 0, 2); T.transpose((2, 1, 0)); np.transpose(T); T.swapaxes(0, 2)
np.moveaxis(T, 0, -1); A.reshape(2, 6); A.reshape((-1, 1)); A.reshape(6, 2, order="F")
A.ravel(); A.T.flatten(); A.flatten("F"); A[None].squeeze(); np.expand_dims(u, 1)
A[1]; A[1, 2]; A[:, ::-2]; A[[0, 0, 2]]; A[np.arange(3), [1, 1, 0]]; A[C > 0]; T[..., 0]
A.take([0, 5, 5]); np.take(A, 1); np.take_along_axis(A, np.array([[1], [0], [3]]), 1)
np.diag(u); np.diag(S); np.diag(u, 1); S.diagonal(); np.tril(S); np.triu(A, 1)
np.concatenate([A, C]); np.concatenate((A, S), 1); np.concatenate([u, [1]]); np.concatenate(A)
np.stack([u, u * u], axis=1); np.hstack([np.ones((3, 1)), A]); np.vstack([A, v]); np.c_[A, u]
np.column_stack([u, S]); np.r_[1, u]; np.append(u, 1); np.append([1], v); np.insert(A, 0, 1, axis=1)
np.delete(A, 1, 0); np.split(A, 2, axis=1)[1]; np.array_split(v, 3)[0]; np.hsplit(A, [1])[1]
np.tile(u, (2, 2)); np.repeat(A, 2, axis=0); u.repeat([1, 0, 2]); np.broadcast_to(v, (2, 4))
np.flip(A); np.fliplr(A); np.rot90(A); np.roll(A, 1, 1); np.atleast_2d(u); np.meshgrid(u, v)[1]
np.pad(A, 1); np.pad(A, ((0, 1), (2, 0)), constant_values=3); np.pad(v, 2, "reflect")
windows(v, 2) @ u[:2]; np.einsum("ijkl,kl", windows(A, (2, 2)), B[:2]); np.where(C > 0, A, v)
np.tanh(np.where(C > 0, A, 0)); np.select([C > 0.5, C < 0], [A, A * A], 1)
np.broadcast_arrays(A, v)[1]; np.block([[A, S], [v, u]]); np.nansum(A, 0); np.nanmean(A)
np.linalg.inv(S); np.linalg.solve(S, u); np.linalg.solve(S, A)
np.linalg.solve(C[:, :3] + np.eye(3), u); np.linalg.inv(A.T @ A + np.eye(4))
np.linalg.inv(S[:1, :1]); np.linalg.inv(S[::-1])
A.copy(); np.copy(A); A.astype(A.dtype); np.ones_like(A) * A; np.full_like(A, 2) + A
np.array([u, u * u]) @ A; np.asarray(A) * A; np.array([row @ v for row in A]) * u
np.apply_along_axis(lambda row: row @ v, 1, A); np.vectorize(lambda x: x * x)(A)
"""

# NumPy has no complex form of these, or one that is not analytic.
REAL_ONLY = """
abs(A); np.maximum(A, 0); np.minimum(A, v); A.clip(-0.3, 0.4); np.clip(A, None, v); A.clip(min=0)
np.clip(C, -abs(v), abs(v)); A.max(); A.min(0); np.amax(T, axis=(0, 1), keepdims=True)
np.maximum.reduce(A, 1); np.maximum.accumulate(v); np.ptp(A, 1); np.sign(A) * A; np.hypot(A, v)
np.logaddexp(0, A); np.logaddexp.reduce(A, 1); np.heaviside(A, 0.5) * A; np.deg2rad(A)
A.var(); A.var(0, ddof=1); np.std(T, axis=-1, keepdims=True); A.std(); np.vdot(A, A)
np.linalg.norm(A); np.linalg.norm(A, axis=1, keepdims=True); np.linalg.norm(A, "fro")
np.linalg.norm(v, 2); np.linalg.norm(v, 1); np.linalg.norm(A, np.inf, 0); np.linalg.norm(v, 3)
np.where(A > 0, A, 0.1 * A); A * (A > v); A[A < 0]; (A >= 0).astype(float) * A; A * (A == A.max())
A * (A != A.max(0)); A[np.arange(3), A.argmax(1)]; v[np.argmin(v)]; v[np.argsort(-v)]; np.sort(A)
np.sort(A, axis=None); np.median(A); np.median(A, 0, keepdims=True); np.nan_to_num(A)
A[np.isfinite(A)]; A[np.nonzero(np.maximum(A, 0))]; A.astype(float); np.correlate(v, u, "full")
np.divide(A, C + 0.5, out=np.zeros_like(A), where=C > -0.5); np.partition(v, 1)[1]
np.log(A, out=np.ones_like(A), where=A > 0); A * np.logical_and(np.maximum(A, 0), C > 0)
"""


def accumulated(A, v, **_):
    Z = A * 2
    Z += v
    Z *= Z
    Z[0] -= v
    Z[:, 1] /= 3
    Z[1, 2] = 7
    Z[[2, 2], [0, 1]] = v[:2]
    return Z


def written_through_views(A, S, u, **_):
    Z = S @ A
    top = Z[:1]
    top *= 0
    Z.T[2] = u
    Z.reshape(-1)[5] **= 2
    np.split(Z, 2, axis=1)[1][2] += 1
    np.einsum("ii->i", Z[:, :3])[1:] *= u[1:]
    return Z


def filled_in_a_loop(A, B, **_):
    out = np.zeros_like(A, shape=(3, 2))
    for i, j, k in np.ndindex(3, 2, 4):
        out[i, j] += A[i][k] * B[k, j]
    return np.tanh(out, out=out)


def scattered(A, S, u, **_):
    out = np.zeros_like(A)
    np.add.at(out, [0, 2, 0], A * A)
    np.multiply.at(out, ([0, 0], [1, 1]), u[:2])
    np.matmul(S, out, out=out)
    out @= A.T @ A
    np.sum(A, axis=0, out=out[1])
    return out


def written_by_numpy(S, u, **_):
    Z = S * S
    np.fill_diagonal(Z, 0)
    row = Z[0]
    row += u
    Z.flat[4] = 2
    Z[1][:2] *= u[:2]
    np.put(Z, [7], u[0])
    np.copyto(Z[2, :1], 5)
    return np.exp(Z)


def copied(A, **_):
    Z, flat = A.copy(), A.flatten()
    Z[0] = flat[:4] = 0
    return Z * A + flat.reshape(3, 4)


WRITERS = [
    accumulated,
    written_through_views,
    filled_in_a_loop,
    scattered,
    written_by_numpy,
    copied,
]


def expressions(text):
    lines = text.strip().splitlines()
    return [expression for line in lines for expression in line.split("; ")]


def run(code, inputs):
    return code(**inputs) if callable(code) else eval(code, NAMES | inputs)


def compare(code, slope, tolerance, seed=0):
    """Hold the values to NumPy's, and the gradient along a random direction of each input."""
    rng = np.random.default_rng(seed)
    at = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    expected = run(code, at)
    inputs = {name: array(x) for name, x in at.items()}
    found = run(code, inputs)
    assert np.shape(found) == np.shape(expected)
    assert np.asarray(as_array(found).data) == pytest.approx(expected, rel=1e-12, abs=1e-13)
    weights = rng.normal(size=np.shape(expected))
    np.sum(as_array(found) * weights).backward()
    for name, x in at.items():
        direction = rng.normal(size=x.shape)

        def loss(step, name=name, x=x, direction=direction):
            moved = {other: y + 0 * step for other, y in at.items()} | {name: x + step * direction}
            return np.sum(run(code, moved) * weights)

        along = np.sum(inputs[name].grad * direction)
        assert along == pytest.approx(slope(loss), rel=tolerance, abs=tolerance), name
    return found


def complex_step(f):
    return f(1e-30j).imag / 1e-30


def difference(f):
    return (f(1e-6) - f(-1e-6)) / 2e-6


@pytest.mark.parametrize("code", [*expressions(ANALYTIC), *WRITERS])
def test_gradients_equal_the_complex_step(code):
    compare(code, complex_step, 1e-11)


@pytest.mark.parametrize("code", expressions(REAL_ONLY))
def test_gradients_equal_differences(code):
    assert isinstance(compare(code, difference, 1e-7), (Array, Value))


def random_program(rng, depth):
    """An expression whose value is 3×4."""
    if not depth:
        return rng.choice(["A", "C * v", "np.outer(u, v)", "T[1]", "T.mean(0)"])
    forms = [
        "({} + {})", "({} * {})", "np.tanh({})", "(S @ ({}))", "(({}) @ ({}).T @ A / 9)",
        "({})[::-1]", "({} - ({}).mean(0))", "({} * np.sin({}).sum(1, keepdims=True))",
        "({}).T.reshape(3, 4)", "np.where(C > 0, {}, {})", "np.cumsum({}, 1)", "({})[[2, 0, 0]]",
        "np.hstack([({})[:, :1], ({})[:, 1:]])", "np.einsum('ij,kj,ki->ij', {}, {}, S)",
    ]  # fmt: skip
    form = rng.choice(forms)
    return form.format(*[random_program(rng, depth - 1) for _ in range(form.count("{}"))])


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_equal_the_complex_step(seed):
    compare(str(random_program(np.random.default_rng(seed), 3)), complex_step, 1e-10, seed)


def numbers(x):
    return np.array(as_array(x).data) if isinstance(x, (Origin, Value)) else x


def replayed(origin):
    """What the Origin says that it did, done again on floats."""
    operation, options = origin.operation, dict(origin.options)
    operands, part = [numbers(x) for x in origin.operands], options.pop("part", None)
    if operation in (np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack):
        operands = [operands]
    for name in {"index", "obj", "shape"} & set(options):
        operands.insert(1, options.pop(name))
    for name in {"condition", "subscripts"} & set(options):
        operands.insert(0, options.pop(name))
    found = operation(*operands, **options)
    return found if part is None else found[part]


@pytest.mark.parametrize("code", [*expressions(ANALYTIC), *expressions(REAL_ONLY), *WRITERS])
def test_every_origin_gives_its_entries_when_run_on_floats(code):
    rng = np.random.default_rng(1)
    inputs = {name: array(rng.normal(size=shape)) for name, shape in SHAPES.items()}
    waiting = [as_array(run(code, inputs)).origin]
    while waiting:
        origin = waiting.pop()
        waiting += [x for x in origin.operands if isinstance(x, Origin)]
        assert np.prod(origin.shape) == len(origin.entries)
        if origin.operation:
            assert np.shape(again := replayed(origin)) == origin.shape
            assert numbers(origin) == pytest.approx(again, rel=1e-12, abs=1e-13)
        if isinstance(origin.operation, Op):
            assert all(entry.place is origin for entry in origin.entries)


@pytest.mark.parametrize(
    ("code", "operation", "options"),
    [
        ("A @ B", np.matmul, {}),
        ("A.dot(v)", np.matmul, {}),
        ("sigmoid(A)", sigmoid, {}),
        ("A.T", np.transpose, {}),
        ("A.flatten()", np.reshape, {"shape": (12,)}),
        ("A.sum(1, keepdims=True)", np.sum, {"axis": 1, "keepdims": True}),
        ("np.mean(A, 0)", np.mean, {"axis": 0}),
        ("np.trace(S)", np.trace, {}),
        ("A[1:]", operator.getitem, {"index": slice(1, None)}),
        ("softmax(A)", softmax, {"axis": 0}),
        ("logsumexp(u)", logsumexp, {"axis": 0, "keepdims": False}),
    ],
)
def test_an_origin_names_the_operation(code, operation, options):
    inputs = {name: array(np.ones(shape)) for name, shape in SHAPES.items()}
    functions = {"sigmoid": sigmoid, "softmax": softmax, "logsumexp": logsumexp}
    origin = as_array(run(code, inputs | functions)).origin
    assert (origin.operation, origin.options) == (operation, options)
    assert any(origin.operands[0] is x.origin for x in inputs.values())


@pytest.mark.parametrize(
    ("code", "op", "inputs"),
    [
        ("A @ B", "dot", 8),
        ("np.einsum('bij,jk->bik', T, B)", "dot", 8),
        ("np.einsum('bij,ij', T, A)", "dot", 24),
        ("np.tensordot(T, A)", "dot", 24),
        ("T.sum(axis=(0, 2))", "sum", 8),
        ("A.mean(0)", "mean", 3),
    ],
)
def test_each_entry_of_a_product_or_sum_is_one_node(code, op, inputs):
    found = run(code, {name: array(np.ones(shape)) for name, shape in SHAPES.items()})
    for entry in found.flat:
        assert (entry.op.name, len(entry.inputs), entry.place) == (op, inputs, found.origin)
        assert not any(source.inputs for source in entry.inputs)
