"""Right backward passes in many styles, each with slips that are put in by replacing text.

A program defines `f` and `formula` for `check_gradient`, and its inputs have the given shapes. A
slip is (right text, wrong text), where the right text stands once in the program. The slips are
model-labelled, and the search was developed on them, so they do not measure it on unseen code.
"""

PROGRAMS = {}


def program(name, shapes, source, *slips):
    PROGRAMS[name] = shapes, "import numpy as np\nrng = np.random.default_rng(5)\n" + source, slips


program(
    "strided convolution",
    {"x": (2, 2, 5, 5), "w": (3, 2, 3, 3), "b": (3,)},
    """
stride, pad = 2, 1
R = rng.normal(size=(2, 3, 3, 3))

def conv(x, w, b):
    N, C, H, W = x.shape
    F, _, K, _ = w.shape
    xp = np.pad(x, ((0, 0), (0, 0), (pad, pad), (pad, pad)))
    size = (H + 2 * pad - K) // stride + 1
    out = np.zeros((N, F, size, size))
    for n in range(N):
        for k in range(F):
            for r in range(size):
                for c in range(size):
                    patch = xp[n, :, r * stride:r * stride + K, c * stride:c * stride + K]
                    out[n, k, r, c] = np.sum(patch * w[k]) + b[k]
    return out, xp

def f(x, w, b):
    return np.sum(np.tanh(conv(x, w, b)[0] / 4) * R)

def formula(x, w, b):
    out, xp = conv(x, w, b)
    dout = R * (1 - np.tanh(out / 4) ** 2) / 4
    K = w.shape[2]
    dxp, dw = np.zeros_like(xp), np.zeros_like(w)
    db = dout.sum(axis=(0, 2, 3))
    for n in range(len(x)):
        for k in range(len(w)):
            for i in range(dout.shape[2]):
                for j in range(dout.shape[3]):
                    top = i * stride
                    left = j * stride
                    dw[k] += xp[n, :, top:top + K, left:left + K] * dout[n, k, i, j]
                    dxp[n, :, top:top + K, left:left + K] += w[k] * dout[n, k, i, j]
    dx = dxp[:, :, pad:-pad, pad:-pad]
    return {"x": dx, "w": dw, "b": db}
""",
    ("left = j * stride", "left = j"),
    ("left + K] += w[k]", "left + K] = w[k]"),
    ("dw[k] += xp", "dw[k] = xp"),
    ("w[k] * dout[n, k, i, j]", "w[k] * dout[n, k, j, i]"),
    ("dxp[:, :, pad:-pad, pad:-pad]", "dxp[:, :, :-2 * pad, :-2 * pad]"),
    ("axis=(0, 2, 3)", "axis=(0, 1, 2)"),
    ("+= w[k] *", "+= w[k, :, ::-1, ::-1] *"),
    ("range(dout.shape[3])", "range(dout.shape[3] - 1)"),
)

program(
    "pooling",
    {"x": (2, 4, 6), "v": (2, 2, 3)},
    """
def pool(x, p):
    C, H, W = x.shape
    blocks = x.reshape(C, H // p, p, W // p, p)
    return blocks.max(axis=(2, 4)), blocks.mean(axis=(2, 4))

def f(x, v):
    top, average = pool(x, 2)
    return np.sum(top * v) + np.sum(average ** 2)

def max_back(grad, x, p):
    out = np.zeros_like(x)
    for c, i, j in np.ndindex(grad.shape):
        window = x[c, i * p:(i + 1) * p, j * p:(j + 1) * p]
        mask = window == window.max()
        out[c, i * p:(i + 1) * p, j * p:(j + 1) * p] += mask * grad[c, i, j]
    return out

def mean_back(grad, p):
    spread = np.repeat(np.repeat(grad, p, axis=1), p, axis=2)
    return spread / (p * p)

def formula(x, v):
    top, average = pool(x, 2)
    return {"x": max_back(v, x, 2) + mean_back(2 * average, 2), "v": top}
""",
    ("window == window.max()", "window == window.min()"),
    ("window == window.max()", "window == x.max()"),
    ("+= mask * grad", "+= grad"),
    ("spread / (p * p)", "spread / p"),
    ("spread / (p * p)", "spread"),
    ("+= mask * grad", "+= window * mask * grad"),
)

program(
    "lstm",
    {"Wx": (2, 12), "Wh": (3, 12), "b": (12,)},
    """
T, N, H = 4, 2, 3
xs, targets = rng.normal(size=(T, N, 2)), rng.normal(size=(T, N, H))

def sigmoid(u):
    return 1 / (1 + np.exp(-u))

def step(x, h_prev, c_prev, Wx, Wh, b):
    a = x @ Wx + h_prev @ Wh + b
    i, fg, o = sigmoid(a[:, :H]), sigmoid(a[:, H:2 * H]), sigmoid(a[:, 2 * H:3 * H])
    g = np.tanh(a[:, 3 * H:])
    c = fg * c_prev + i * g
    h = o * np.tanh(c)
    return h, c, (x, h_prev, c_prev, i, fg, o, g, c)

def run(Wx, Wh, b):
    h, c, hs, caches = np.zeros((N, H)), np.zeros((N, H)), [], []
    for x in xs:
        h, c, cache = step(x, h, c, Wx, Wh, b)
        hs.append(h)
        caches.append(cache)
    return hs, caches

def f(Wx, Wh, b):
    return sum(np.sum((h - t) ** 2) for h, t in zip(run(Wx, Wh, b)[0], targets)) / 2

def formula(Wx, Wh, b):
    hs, caches = run(Wx, Wh, b)
    dWx, dWh, db = np.zeros_like(Wx), np.zeros_like(Wh), np.zeros_like(b)
    dh_next, dc_next = np.zeros((N, H)), np.zeros((N, H))
    for t in reversed(range(T)):
        x, h_prev, c_prev, i, fg, o, g, c = caches[t]
        dh = hs[t] - targets[t] + dh_next
        do = dh * np.tanh(c)
        dc = dc_next + dh * o * (1 - np.tanh(c) ** 2)
        di = dc * g
        df = dc * c_prev
        dg = dc * i
        da = np.hstack([di * i * (1 - i),
                        df * fg * (1 - fg),
                        do * o * (1 - o),
                        dg * (1 - g ** 2)])
        dWx += x.T @ da
        dWh += h_prev.T @ da
        db += da.sum(axis=0)
        dh_next = da @ Wh.T
        dc_next = dc * fg
    return {"Wx": dWx, "Wh": dWh, "b": db}
""",
    ("dc = dc_next + dh", "dc = dh"),
    ("(1 - np.tanh(c) ** 2)", "(1 - c ** 2)"),
    (" * (1 - np.tanh(c) ** 2)", ""),
    ("df = dc * c_prev", "df = dc * c"),
    ("dg * (1 - g ** 2)", "dg * g * (1 - g)"),
    ("df * fg * (1 - fg)", "df * fg"),
    ("dc_next = dc * fg", "dc_next = dc"),
    ("h_prev.T @ da", "hs[t].T @ da"),
    ("in reversed(range(T))", "in range(T)"),
    ("o, g, c = caches[t]", "g, o, c = caches[t]"),
    ("do = dh * np.tanh(c)", "do = dh * c"),
)

program(
    "attention",
    {"Wq": (4, 3), "Wk": (4, 3), "Wv": (4, 2)},
    """
X, G = rng.normal(size=(2, 5, 4)) / 2, rng.normal(size=(2, 5, 2))
allowed = np.tril(np.ones((5, 5), bool))

def attend(Wq, Wk, Wv):
    Q, K, V = X @ Wq, X @ Wk, X @ Wv
    d = Q.shape[-1]
    S = np.where(allowed, Q @ K.transpose(0, 2, 1) / np.sqrt(d), -1e9)
    E = np.exp(S - S.max(axis=-1, keepdims=True))
    P = E / E.sum(axis=-1, keepdims=True)
    return P @ V, (Q, K, V, P, d)

def f(Wq, Wk, Wv):
    return np.sum(attend(Wq, Wk, Wv)[0] * G)

def formula(Wq, Wk, Wv):
    _, (Q, K, V, P, d) = attend(Wq, Wk, Wv)
    dV = P.transpose(0, 2, 1) @ G
    dP = G @ V.transpose(0, 2, 1)
    dS = P * (dP - np.sum(dP * P, axis=-1, keepdims=True))
    dQ = dS @ K / np.sqrt(d)
    dK = np.einsum("bij,bid->bjd", dS, Q) / np.sqrt(d)
    return {
        "Wq": np.einsum("bti,btd->id", X, dQ),
        "Wk": np.einsum("bti,btd->id", X, dK),
        "Wv": np.einsum("bti,btd->id", X, dV),
    }
""",
    ("dV = P.transpose(0, 2, 1) @ G", "dV = P @ G"),
    ("P * (dP - np.sum(dP * P, axis=-1, keepdims=True))", "P * dP"),
    ("P * (dP - np.sum(dP * P, axis=-1, keepdims=True))", "P * (1 - P) * dP"),
    ("np.sum(dP * P, axis=-1,", "np.sum(dP * P, axis=1,"),
    ("np.sum(dP * P, axis", "np.sum(dP, axis"),
    ("dS @ K / np.sqrt(d)", "dS @ K"),
    ("dS @ K / np.sqrt(d)", "dS @ K / d"),
    ("bij,bid->bjd", "bji,bid->bjd"),
    ("X, dK)", "X, dQ)"),
)

program(
    "layers with state",
    {"W1": (4, 6), "gain": (6,), "W2": (6, 3)},
    """
X, labels = rng.normal(size=(5, 4)), np.array([0, 2, 1, 1, 0])

class Dense:
    def __init__(self, W):
        self.W = W
    def forward(self, x):
        self.x = x
        return x @ self.W
    def backward(self, grad):
        self.dW = self.x.T @ grad
        return grad @ self.W.T

class LayerNorm:
    def __init__(self, gain, eps=1e-5):
        self.gain, self.eps = gain, eps
    def forward(self, x):
        centred = x - x.mean(axis=-1, keepdims=True)
        self.inv = 1 / np.sqrt((centred ** 2).mean(axis=-1, keepdims=True) + self.eps)
        self.xhat = centred * self.inv
        return self.gain * self.xhat
    def backward(self, grad):
        D = grad.shape[-1]
        self.dgain = (grad * self.xhat).sum(axis=0)
        g = grad * self.gain
        return self.inv / D * (D * g - g.sum(-1, keepdims=True)
                               - self.xhat * (g * self.xhat).sum(-1, keepdims=True))

class Leaky:
    slope = 0.1
    def forward(self, x):
        self.positive = x > 0
        return np.where(self.positive, x, self.slope * x)
    def backward(self, grad):
        return np.where(self.positive, grad, self.slope * grad)

class Dropout:
    def __init__(self, p):
        self.p = p
    def forward(self, x):
        self.mask = np.random.default_rng(0).random(x.shape) > self.p
        return x * self.mask / (1 - self.p)
    def backward(self, grad):
        return grad * self.mask / (1 - self.p)

def build(W1, gain, W2):
    layers, out = [Dense(W1), LayerNorm(gain), Leaky(), Dropout(0.3), Dense(W2)], X
    for layer in layers:
        out = layer.forward(out)
    return layers, np.exp(out) / np.exp(out).sum(axis=1, keepdims=True)

def f(W1, gain, W2):
    return -np.log(build(W1, gain, W2)[1][range(5), labels]).mean()

def formula(W1, gain, W2):
    layers, probs = build(W1, gain, W2)
    grad = (probs - np.eye(3)[labels]) / len(X)
    for layer in layers[::-1]:
        grad = layer.backward(grad)
    return {"W1": layers[0].dW, "gain": layers[1].dgain, "W2": layers[4].dW}
""",
    ("grad * self.mask / (1 - self.p)", "grad * self.mask"),
    ("grad * self.mask / (1 - self.p)", "grad / (1 - self.p)"),
    ("grad * self.mask / (1 - self.p)", "grad * self.mask / self.p"),
    ("grad, self.slope * grad)", "grad, 0)"),
    ("g = grad * self.gain", "g = grad"),
    ("D = grad.shape[-1]", "D = grad.shape[0]"),
    ("(D * g - g.sum(-1, keepdims=True)", "(D * g"),
    ("- self.xhat * (g * self.xhat)", "- (g * self.xhat)"),
    ("(grad * self.xhat).sum(axis=0)", "grad.sum(axis=0)"),
    ("[labels]) / len(X)", "[labels])"),
    ("return grad @ self.W.T", "return grad @ self.W"),
)

program(
    "samples in columns",
    {"W1": (4, 3), "b1": (4, 1), "W2": (1, 4), "b2": (1, 1)},
    """
X, Y, lambd = rng.normal(size=(3, 7)), rng.integers(0, 2, (1, 7)), 0.7

def forward(p):
    Z1 = np.dot(p["W1"], X) + p["b1"]
    A1 = np.tanh(Z1)
    A2 = 1 / (1 + np.exp(-(np.dot(p["W2"], A1) + p["b2"])))
    return {"Z1": Z1, "A1": A1, "A2": A2}

def f(**p):
    A2, m = forward(p)["A2"], X.shape[1]
    cost = -np.sum(Y * np.log(A2) + (1 - Y) * np.log(1 - A2)) / m
    return float(cost + lambd / (2 * m) * (np.sum(p["W1"] ** 2) + np.sum(p["W2"] ** 2)))

def formula(**p):
    cache, m, grads = forward(p), X.shape[1], {}
    dZ2 = cache["A2"] - Y
    grads["W2"] = 1. / m * np.dot(dZ2, cache["A1"].T) + lambd / m * p["W2"]
    grads["b2"] = 1. / m * np.sum(dZ2, axis=1, keepdims=True)
    dZ1 = np.multiply(np.dot(p["W2"].T, dZ2), 1 - np.power(cache["A1"], 2))
    grads["W1"] = 1. / m * np.dot(dZ1, X.T) + lambd / m * p["W1"]
    grads["b1"] = 1. / m * np.sum(dZ1, axis=1, keepdims=True)
    return grads
""",
    ('np.power(cache["A1"], 2)', 'np.power(cache["Z1"], 2)'),
    (' + lambd / m * p["W1"]', ""),
    ('lambd / m * p["W2"]', 'lambd * p["W2"]'),
    ("1. / m * np.sum(dZ1", "np.sum(dZ1"),
    ("np.sum(dZ1, axis=1", "np.sum(dZ1, axis=0"),
    ("m, grads = forward(p), X.shape[1]", "m, grads = forward(p), X.shape[0]"),
    ('dZ2 = cache["A2"] - Y', 'dZ2 = (cache["A2"] - Y) * cache["A2"] * (1 - cache["A2"])'),
)

program(
    "closures",
    {"E": (6, 3), "w": (3, 3)},
    """
pairs = [(0, 2, 1), (2, 4, -1), (0, 0, 1), (5, 2, -1)]

def residual(w):
    def apply(x):
        z = x @ w
        s = 1 / (1 + np.exp(-z))
        def back(dy):
            dz = dy * (s + z * s * (1 - s))
            return dy + w @ dz, np.outer(x, dz)
        return x + z * s, back
    return apply

def cosine(u, v):
    nu, nv = np.linalg.norm(u), np.linalg.norm(v)
    c = u @ v / (nu * nv)
    return c, lambda g: (g * (v / (nu * nv) - c * u / nu ** 2),
                         g * (u / (nu * nv) - c * v / nv ** 2))

def both(E, w):
    block, loss, dE, dw = residual(w), 0.0, np.zeros(E.shape), np.zeros(w.shape)
    for a, b, sign in pairs:
        (u, back_u), (v, back_v) = block(E[a]), block(E[b])
        c, back_c = cosine(u, v)
        loss = loss + (c - sign) ** 2
        du, dv = back_c(2 * (c - sign))
        for row, back, d in (a, back_u, du), (b, back_v, dv):
            dx, part = back(d)
            dE[row] += dx
            dw += part
    return loss, {"E": dE, "w": dw}

f = lambda E, w: both(E, w)[0]
formula = lambda E, w: both(E, w)[1]
""",
    ("return dy + w @ dz,", "return w @ dz,"),
    ("np.outer(x, dz)", "np.outer(dz, x)"),
    ("(s + z * s * (1 - s))", "(s * (1 - s))"),
    ("(s + z * s * (1 - s))", "s"),
    ("c * u / nu ** 2", "c * u / nu"),
    (" - c * v / nv ** 2", ""),
    ("dE[row] += dx", "dE[row] = dx"),
    ("dE[row] += dx", "dE[a] += dx"),
    ("back_c(2 * (c - sign))", "back_c(c - sign)"),
)
