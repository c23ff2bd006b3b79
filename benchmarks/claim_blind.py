"""Model-labelled slips and right derivations, written without sight of the checker or its tests.

The form is that of `claim_slips`. A slip of two lines is a new one after an old one.
"""

NEURON = "w = 0.7; x = 1.3; b = -0.4; y = 1; z = w*x + b; a = sigmoid(z); L = (a - y)^2/2"
LOGISTIC = (
    "w = -0.6; x = 2.1; b = 0.3; y = 1; z = w*x + b; p = sigmoid(z); "
    "L = -(y*log(p) + (1 - y)*log(1 - p))"
)
CHAIN = (
    "w1 = 0.5; w2 = -1.2; b1 = 0.1; b2 = 0.4; x = 0.8; t = 0.3; z1 = w1*x + b1; h = tanh(z1); "
    "z2 = w2*h + b2; o = sigmoid(z2); E = (t - o)^2"
)
FORK = "x = 1.4; y = -0.7; u = x*y; v = x + sin(y); f = u*v + exp(u)"
GAUSS = "x = 1.7; mu = 0.4; s = 1.6; r = (x - mu)/s; L = r^2/2 + log(s)"
RNN = (
    "w = 0.6; u = -0.9; h0 = 0.2; x1 = 1.1; x2 = -0.5; y = 0.4; a1 = w*h0 + u*x1; "
    "h1 = tanh(a1); a2 = w*h1 + u*x2; h2 = tanh(a2); L = (h2 - y)^2/2"
)
RIDGE = (
    "X = random(5, 3); w = random(3, 1); y = random(5, 1); lam = 0.3; r = X @ w - y; "
    "L = r' @ r + lam*w' @ w"
)
LAYER = (
    "W = random(2, 3); x = random(3, 1); b = random(2, 1); y = random(2, 1); a = W @ x + b; "
    "yhat = sigmoid(a); L = sum((y - yhat)^2)"
)
BATCH = (
    "W = random(2, 3); X = random(3, 4); b = random(2, 1); Y = random(2, 4); A = W @ X + b; "
    "H = sigmoid(A); L = sum((Y - H)^2)/(2*4)"
)
SQUARE = (
    "W1 = random(3, 3); W2 = random(3, 3); x = random(3, 1); t = random(3, 1); z1 = W1 @ x; "
    "h = tanh(z1); z2 = W2 @ h; C = sum((z2 - t)^2)/2"
)
RELU = (
    "W1 = [[0.5, -0.3], [-0.8, 0.2], [0.4, 0.9]]; x = [1.2, 0.7]; W2 = random(2, 3); "
    "t = [0.3, -0.6]; z = W1 @ x; h = relu(z); o = W2 @ h; L = sum((o - t)^2)/2"
)
SOFT = (
    "W = random(3, 2); x = random(2, 1); b = random(3, 1); y = [0, 1, 0]; z = W @ x + b; "
    "p = softmax(z); L = -sum(y*log(p))"
)
ROWS = (
    "X = random(4, 3); W = random(3, 2); b = random(1, 2); "
    "Y = [[1, 0], [0, 1], [0, 1], [1, 0]]; S = X @ W + b; P = softmax(S, axis=1); "
    "L = -sum(Y*log(P))/4"
)
QUAD = "A = random(3, 3); x = random(3, 1); c = random(3, 1); f = x' @ A @ x + c' @ x"
VRNN = (
    "W = random(2, 2); U = random(2, 3); h0 = random(2, 1); x1 = random(3, 1); "
    "x2 = random(3, 1); y = random(2, 1); a1 = W @ h0 + U @ x1; h1 = tanh(a1); "
    "a2 = W @ h1 + U @ x2; h2 = tanh(a2); L = sum((h2 - y)^2)/2"
)
PROD = "A = random(3, 3); B = random(3, 3); G = random(3, 3); C = A @ B; L = sum(G*C^2)"
XOR = (
    "X = [[0, 0, 1, 1], [0, 1, 0, 1]]; Y = [[0, 1, 1, 0]]; w = random(1, 2); b = 0.2; "
    "Z = w @ X + b; A = sigmoid(Z); J = -mean(Y*log(A) + (1 - Y)*log(1 - A))"
)
TIED = "W = random(2, 3); x = random(3, 1); h = W @ x; r = W' @ h; L = sum((r - x)^2)/2"

BLIND_WORK = {
    "neuron 1": (
        NEURON,
        """dL/da = a - y
        da/dz = a*(1 - a)
        dz/dw = x
        dL/dw = dL/da * da/dz * dz/dw""",
    ),
    "neuron 2": (
        NEURON,
        """∂L/∂a = a - y
        ∂a/∂z = σ'(z)
        delta = ∂L/∂a * ∂a/∂z
        ∂L/∂w = delta*x
        ∂L/∂b = delta""",
    ),
    "neuron 3": (
        NEURON,
        """dL/da = a - y
        da/dz = a*(1 - a)
        dz/dw = x
        dL/dw = dL/da*da/dz*dz/dw
        dL/db = dL/da*da/dz""",
    ),
    "neuron 4": (
        NEURON,
        """dL/da = a - y
        da/dz = a*(1 - a)
        dL/dz = dL/da*da/dz
        dL/dw = dL/dz*x""",
    ),
    "neuron 5": (
        NEURON,
        """dL/da = a - y
        dL/dz = dL/da*a*(1 - a)
        dL/dw = dL/dz*x
        dL/db = dL/dz""",
    ),
    "neuron 6": (
        NEURON,
        """z = w*x + b
        dL/da = a - y""",
    ),
    "neuron 7": (
        NEURON,
        """dL/da = a - y
        dL/dz = dL/da*σ'(z)
        dL/db = dL/dz""",
    ),
    "neuron 8": (
        NEURON,
        """dL/da = a - y
        da/dz = a*(1 - a)
        dL/dw = dL/da * da/dz*x""",
    ),
    "logistic 1": (
        LOGISTIC,
        """dL/dp = -y/p + (1 - y)/(1 - p)
        dp/dz = p*(1 - p)
        dL/dz = dL/dp*dp/dz""",
    ),
    "logistic 2": (
        LOGISTIC,
        """dL/dz = p - y
        dL/dw = dL/dz*x
        dL/db = dL/dz""",
    ),
    "logistic 3": (
        LOGISTIC,
        """dL/dz = p - y
        dL/dw = dL/dz*x
        dL/db = dL/dz""",
    ),
    "chain 1": (
        CHAIN,
        """dE/do = 2*(o - t)
        dE/dz2 = dE/do*o*(1 - o)
        dE/dw2 = dE/dz2*h
        dE/dh = dE/dz2*w2""",
    ),
    "chain 2": (
        CHAIN,
        """dE/do = -2*(t - o)
        dE/dz2 = dE/do*o*(1 - o)
        dE/dh = dE/dz2*w2
        dh/dz1 = 1 - h^2
        dE/dw1 = dE/dh*dh/dz1*x""",
    ),
    "chain 3": (
        CHAIN,
        """dE/dz2 = 2*(o - t)*o*(1 - o)
        dE/dz1 = dE/dz2*(1 - h^2)*w2
        dE/dw1 = dE/dz1*x
        dE/db1 = dE/dz1""",
    ),
    "chain 4": (
        CHAIN,
        """dE/dz2 = 2*(o - t)*o*(1 - o)
        dE/dw2 = dE/dz2*h
        dE/db2 = dE/dz2""",
    ),
    "chain 5": (
        CHAIN,
        """dE/dh = 2*(o - t)*o*(1 - o)*w2
        dE/dz1 = dE/dh*(1 - tanh(z1)^2)
        dE/dw1 = dE/dz1*x""",
    ),
    "fork 1": (
        FORK,
        """df/du = v + exp(u)
        df/dv = u
        df/dx = df/du*y + df/dv
        df/dy = df/du*x + df/dv*cos(y)""",
    ),
    "fork 2": (
        FORK,
        """df/du = v + exp(u)
        df/dv = u
        dv/dy = cos(y)
        df/dy = df/du*x + df/dv*dv/dy""",
    ),
    "fork 3": (
        FORK,
        """df/du = v + exp(u)
        df/dv = u
        df/dx = df/du*y + df/dv""",
    ),
    "gauss 1": (
        GAUSS,
        """dL/dr = r
        dr/dmu = -1/s
        dL/dmu = dL/dr*dr/dmu""",
    ),
    "gauss 2": (
        GAUSS,
        """dL/dr = r
        dr/ds = -(x - mu)/s^2
        dL/ds = dL/dr*dr/ds + 1/s""",
    ),
    "gauss 3": (
        GAUSS,
        """dL/dr = r
        dr/ds = -(x - mu)/s^2
        dL/ds = dL/dr*dr/ds + 1/s""",
    ),
    "rnn 1": (
        RNN,
        """dL/da2 = (h2 - y)*(1 - h2^2)
        dL/dh1 = dL/da2*w
        dL/da1 = dL/dh1*(1 - h1^2)
        dL/dw = dL/da2*h1 + dL/da1 * h0
        dL/du = dL/da2*x2 + dL/da1*x1""",
    ),
    "rnn 2": (
        RNN,
        """dL/da2 = (h2 - y)*(1 - h2^2)
        dL/da1 = dL/da2*w*(1 - h1^2)
        dL/dw = dL/da2 * h1 + dL/da1 * h0""",
    ),
    "ridge 1": (
        RIDGE,
        """dL/dr = 2*r
        dL/dw = X' @ dL/dr + 2*lam*w""",
    ),
    "ridge 2": (RIDGE, "dL/dw = 2*X.T @ r + 2*lam*w"),
    "ridge 3": (
        RIDGE,
        """dL/dr = 2*r
        dL/dw = X.T @ dL/dr + 2*lam*w
        dL/dy = -dL/dr""",
    ),
    "layer 1": (
        LAYER,
        """dL/dyhat = 2*(yhat - y)
        dyhat/da = diag(yhat*(1 - yhat))
        dL/da = dyhat/da @ dL/dyhat
        dL/dW = dL/da @ xᵀ""",
    ),
    "layer 2": (
        LAYER,
        """dL/da = 2*(yhat - y) ⊙ yhat ⊙ (1 - yhat)
        dL/dW = (dL/da) @ x.T
        dL/db = dL/da""",
    ),
    "layer 3": (
        LAYER,
        """dL/dyhat = 2*(yhat - y)
        dyhat/da = diag(yhat * (1 - yhat))
        dL/db = dyhat/da @ dL/dyhat""",
    ),
    "layer 4": (
        LAYER,
        """dL/dyhat = 2*(yhat - y)
        dL/da = dL/dyhat * (yhat*(1 - yhat))
        dL/dW = dL/da @ x'""",
    ),
    "layer 5": (
        LAYER,
        """delta = 2*(yhat - y)*σ'(a)
        dL/dW = delta @ x.T
        dL/db = delta""",
    ),
    "batch 1": (
        BATCH,
        """dL/dH = (H - Y)/4
        D = dL/dH*H*(1 - H)
        dL/dW = D @ X'
        dL/db = sum(D, axis=1)""",
    ),
    "batch 2": (
        BATCH,
        """dL/dH = (H - Y)/4
        dL/dA = dL/dH*H*(1 - H)
        dL/dW = dL/dA @ X'
        dL/db = sum(dL/dA, axis=1)""",
    ),
    "batch 3": (
        BATCH,
        """dL/dA = (H - Y)*H*(1 - H)/4
        dL/db = sum(dL/dA, axis=1)""",
    ),
    "batch 4": (
        BATCH,
        """dL/dA = (H - Y)*H*(1 - H)/4
        dL/db = sum(dL/dA, axis=1)""",
    ),
    "batch 5": (
        BATCH,
        """dL/dA = (H - Y)*H*(1 - H)/4
        dL/dW = dL/dA @ X'""",
    ),
    "square 1": (
        SQUARE,
        """dC/dz2 = z2 - t
        dC/dh = W2.T @ dC/dz2
        dC/dz1 = dC/dh*(1 - h^2)
        dC/dW1 = dC/dz1 @ x'""",
    ),
    "square 2": (
        SQUARE,
        """dC/dz2 = z2 - t
        dC/dW2 = (dC/dz2) @ h.T
        dC/dh = W2' @ dC/dz2""",
    ),
    "square 3": (
        SQUARE,
        """dC/dz2 = z2 - t
        dC/dz1 = (W2' @ dC/dz2) * (1 - h^2)
        dC/dW1 = dC/dz1 @ x'""",
    ),
    "square 4": (
        SQUARE,
        """dC/dz2 = z2 - t
        dC/dh = W2' @ dC/dz2
        dC/dz1 = dC/dh*(1 - h^2)
        dC/dW1 = dC/dz1 @ x'""",
    ),
    "relu 1": (
        RELU,
        """dL/do = o - t
        dL/dh = W2' @ dL/do
        dL/dz = dL/dh*[z > 0]
        dL/dW1 = dL/dz @ x'""",
    ),
    "relu 2": (
        RELU,
        """dL/do = o - t
        dL/dh = W2' @ dL/do
        dL/dz = dL/dh*[z > 0]
        dL/dW1 = dL/dz @ x'""",
    ),
    "relu 3": (
        RELU,
        """dL/do = o - t
        dL/dW2 = dL/do @ h'""",
    ),
    "soft 1": (
        SOFT,
        """dL/dz = p - y
        dL/dW = dL/dz @ x'
        dL/db = dL/dz""",
    ),
    "soft 2": (
        SOFT,
        """dL/dp = -y/p
        dp/dz = diag(p) - p @ p.T
        dL/dz = dp/dz @ dL/dp""",
    ),
    "soft 3": (
        SOFT,
        """dL/dz = p - y
        dL/dW = dL/dz @ x'""",
    ),
    "rows 1": (
        ROWS,
        """dL/dS = (P - Y)/4
        dL/dW = X' @ dL/dS
        dL/db = sum(dL/dS, axis=0)""",
    ),
    "rows 2": (
        ROWS,
        """dL/dS = (P - Y)/4
        dL/dW = X' @ dL/dS
        dL/dX = dL/dS @ W.T""",
    ),
    "quad 1": (
        QUAD,
        """df/dx = A @ x + A.T @ x + c
        df/dA = x @ x'""",
    ),
    "quad 2": (
        QUAD,
        """df/dx = (A + A') @ x + c
        df/dA = x @ x'""",
    ),
    "vrnn 1": (
        VRNN,
        """dL/da2 = (h2 - y)*(1 - h2^2)
        dL/dh1 = W.T @ dL/da2
        dL/da1 = dL/dh1*(1 - h1^2)
        dL/dW = dL/da2 @ h1' + dL/da1 @ h0'""",
    ),
    "vrnn 2": (
        VRNN,
        """dL/da2 = (h2 - y)*(1 - h2^2)
        dL/da1 = (W' @ dL/da2)*(1 - h1^2)
        dL/dU = dL/da2 @ x2' + dL/da1 @ x1.T""",
    ),
    "prod 1": (
        PROD,
        """dL/dC = 2*G*C
        dL/dA = dL/dC @ B'
        dL/dB = A' @ dL/dC""",
    ),
    "prod 2": (
        PROD,
        """dL/dC = 2*G * C
        dL/dA = dL/dC @ B'""",
    ),
    "prod 3": (
        PROD,
        """dL/dC = 2*G*C
        dL/dB = A' @ dL/dC""",
    ),
    "xor 1": (
        XOR,
        """dJ/dZ = (A - Y)/4
        dJ/dw = dJ/dZ @ X'""",
    ),
    "xor 2": (
        XOR,
        """dJ/dZ = (A - Y)/4
        dJ/dw = dJ/dZ @ X'
        dJ/db = sum(dJ/dZ, axis=1)""",
    ),
    "tied 1": (
        TIED,
        """dL/dr = r - x
        dL/dh = W @ dL/dr
        dL/dW = dL/dh @ x' + h @ (dL/dr).T""",
    ),
    "neuron 9": (
        NEURON,
        """delta = (a - y)*a*(1 - a)
        dL/dw = delta*x
        dL/db = delta""",
    ),
    # In unusual forms, and without slips.
    "neuron 10": (NEURON, "dL/dw = (sigmoid(w*x + b) - y)*exp(-z)/(1 + exp(-z))^2*x"),
    "neuron 11": (
        NEURON,
        """# output first
        ∂L/∂a = −(y − a)   # the 2 cancels
        ∂a/∂z = σ(z)(1 − σ(z))
        δ = ∂L/∂a · ∂a/∂z
        ∂L/∂w = δ·x""",
    ),
    "neuron 12": (
        NEURON,
        """dL/dL = 1
        dL/da = dL/dL*(a - y)
        dz/db = 1
        dz/dx = w
        da/dw = a*(1 - a)*x
        dL/dw = dL/da*da/dw""",
    ),
    "neuron 13": (
        NEURON,
        """dL/dw = dL/da * da/dz * dz/dw
        dL/da = a - y
        da/dz = a - a^2
        dz/dw = x""",
    ),
    "neuron 14": (
        NEURON,
        """dL/dz = dL/da * da/dz = (a - y)*a*(1 - a)
        dL/dw = x*dL/dz""",
    ),
    "neuron 15": (
        NEURON,
        """a = 1/(1 + e^(-z))
        L = 0.5*(y - a)^2
        da/dz = 1/(4*cosh(z/2)^2)""",
    ),
    "neuron 16": (
        NEURON,
        """e = a - y
        s = a(1 - a)
        dL/dw = e*s*x""",
    ),
    "logistic 4": (
        LOGISTIC,
        """dL/dp = (p - y)/(p*(1 - p))
        dL/dz = (1 - y)*p - y*(1 - p)
        dL/dw = (dL/dz)(x)""",
    ),
    "chain 6": (
        CHAIN,
        """d2 = -2(t - o)*o*(1 - o)
        d1 = d2*w2/cosh(z1)^2
        dE/dw1 = d1*x
        dE/dw2 = d2*tanh(z1)
        dE/dt = 2(t - o)""",
    ),
    "chain 7": (
        CHAIN,
        """g = 2*(o - t)
        g = g*o*(1 - o)
        dE/db2 = g
        g = g*w2*tanh'(z1)
        dE/db1 = g""",
    ),
    "fork 4": (
        FORK,
        """du/dx = y
        dv/dx = 1
        df/dx = du/dx*v + u*dv/dx + e^u*du/dx""",
    ),
    "gauss 4": (
        GAUSS,
        """dL/ds = (1 - r^2)/s
        dL/dmu = -dL/dx
        dL/dx = (x - mu)*s^-2""",
    ),
    "rnn 3": (
        RNN,
        """dh1/dw = (1 - h1^2)*h0
        dh2/dw = (1 - h2^2)*(h1 + w*dh1/dw)
        dL/dw = (h2 - y)*dh2/dw""",
    ),
    "rnn 4": (
        RNN,
        """dh2/dh1 = (1 - h2^2)*w
        dh1/dh0 = (1 - h1^2)*w
        dL/dh0 = (h2 - y)*dh2/dh1*dh1/dh0""",
    ),
    "ridge 4": (
        RIDGE,
        """dL/dw = 2*(X' @ X + lam*eye(3)) @ w - 2*X' @ y
        dL/dlam = norm(w)^2
        dL/dX = 2*r @ w^T""",
    ),
    "ridge 5": (
        RIDGE,
        """dr/dw = X
        dL/dr = 2r
        dL/dw = (dr/dw)' @ dL/dr + 2*lam*w""",
    ),
    "layer 6": (
        LAYER,
        """dyhat/da = yhat ⊙ (1 − yhat)
        dL/dyhat = 2(yhat − y)
        dL/db = dL/dyhat ⊙ dyhat/da
        dL/dW = (dL/db) xᵀ""",
    ),
    "layer 7": (
        LAYER,
        """da/dx = W
        da/db = eye(2)
        dL/da = diag(σ'(a)) @ (2*(yhat - y))
        dL/dx = ((dL/da)' @ da/dx)'""",
    ),
    "layer 8": (
        LAYER,
        """dL/dW[1,2] = 2*(yhat[1] - y[1])*yhat[1]*(1 - yhat[1])*x[2]
        dL/db[2] = 2*(yhat[2] - y[2])*σ'(a[2])""",
    ),
    "batch 6": (
        BATCH,
        """Δ = (H - Y) ⊙ H ⊙ (1 - H)/4
        dL/dW = (X @ Δᵀ)ᵀ
        dL/db = Δ @ ones(4, 1)""",
    ),
    "batch 7": (
        BATCH,
        """p = 4
        dL/db = mean((H - Y)*σ'(A), axis=1)
        dL/dW = (1/p)*((H - Y)*σ'(A)) @ X.T""",
    ),
    "square 5": (
        SQUARE,
        """dh/dz1 = eye(3) - diag(h^2)
        dC/dW1 = dh/dz1 @ W2' @ (z2 - t) @ x'""",
    ),
    "relu 4": (
        RELU,
        """dh/dz = step(z)
        dL/dz = (W2' @ (o - t))*relu'(z)
        dL/dW1 = dL/dz @ x'""",
    ),
    "relu 5": (RELU, "dL/dz = (W2' @ (o - t))*(z > 0)"),
    "soft 4": (
        SOFT,
        """dp/dz = diag(p) - p @ p'
        dL/dp = -y/p
        dL/dz = dp/dz @ dL/dp
        dL/db = p - y""",
    ),
    "soft 5": (
        SOFT,
        """dL/dz = exp(z)/sum(exp(z)) - y
        dL/dW = (softmax(W @ x + b) - y) @ x'""",
    ),
    "rows 3": (
        ROWS,
        """dL/db = mean(P - Y, axis=0)
        dL/dW = X' @ (P - Y)/4
        dL/db = ones(1, 4) @ (P - Y)/4""",
    ),
    "quad 3": (
        QUAD,
        """df/dx = A @ x + A' @ x + c
        df/dc = x""",
    ),
    "xor 3": (
        XOR,
        """dJ/dA = (A - Y)/(4*A*(1 - A))
        dA/dZ = A*(1 - A)
        dJ/db = sum(dJ/dA*dA/dZ)
        dJ/dw = (A - Y) @ X'/4""",
    ),
    "tied 2": (
        TIED,
        """E = r - x
        dL/dW = W @ (E @ x' + x @ E')
        dL/dx = W' @ W @ E - E""",
    ),
}

BLIND_SLIPS = [
    ("neuron 1", "da/dz = a*(1 + a)", "sign"),
    ("neuron 2", "∂L/∂a = y - a", "sign"),
    ("neuron 3", "dz/dw = w", "variable"),
    ("neuron 4", "da/dz = z*(1 - z)", "variable"),
    ("neuron 5", "dL/da = 2*(a - y)\ndL/dw = dL/dz*w", "factor"),
    ("neuron 6", "z = w*x - b", "sign"),
    ("neuron 7", "dL/dz = dL/da*σ'(a)", "variable"),
    ("neuron 8", "dL/dw = dL/da + da/dz*x", "operator"),
    ("logistic 1", "dL/dp = -y/p - (1 - y)/(1 - p)", "sign"),
    ("logistic 2", "dL/dw = dL/dz*p*(1 - p)*x", "factor"),
    ("logistic 3", "dL/db = dL/dz*b", "factor"),
    ("chain 1", "dE/do = 2*(t - o)", "sign"),
    ("chain 2", "dh/dz1 = h*(1 - h)", "slope"),
    ("chain 3", "dE/dz1 = dE/dz2*(1 - h^2)", "factor"),
    ("chain 4", "dE/dw2 = dE/dz2*x", "variable"),
    ("chain 5", "dE/dz1 = dE/dh*(1 - tanh(h)^2)", "variable"),
    ("fork 1", "df/dx = df/du*y", "path"),
    ("fork 2", "dv/dy = -cos(y)", "sign"),
    ("fork 3", "df/du = v", "path"),
    ("gauss 1", "dr/dmu = 1/s", "sign"),
    ("gauss 2", "dL/ds = dL/dr*dr/ds", "path"),
    ("gauss 3", "dr/ds = -(x - mu)/s", "power"),
    ("rnn 1", "dL/dw = dL/da2*h1", "path"),
    ("rnn 2", "dL/dw = dL/da2*h2 + dL/da1*h1", "variable"),
    ("ridge 1", "dL/dw = X' @ dL/dr + lam*w", "factor"),
    ("ridge 2", "dL/dw = 2*X @ r + 2*lam*w", "transpose"),
    ("ridge 3", "dL/dr = r", "factor"),
    ("layer 1", "dL/dyhat = (yhat - y)/2", "factor"),
    ("layer 2", "dL/dW = x @ (dL/da).T", "transpose"),
    ("layer 3", "dyhat/da = diag(1 - yhat^2)", "slope"),
    ("layer 4", "dL/da = dL/dyhat @ (yhat*(1 - yhat))", "product"),
    ("layer 5", "dL/dW = delta @ x", "transpose"),
    ("batch 1", "dL/db = D", "sum"),
    ("batch 2", "dL/dH = H - Y", "factor"),
    ("batch 3", "dL/db = mean(dL/dA, axis=1)", "sum"),
    ("batch 4", "dL/db = sum(dL/dA, axis=0)", "sum"),
    ("batch 5", "dL/dW = X' @ dL/dA", "order"),
    ("square 1", "dC/dh = W2 @ dC/dz2", "transpose"),
    ("square 2", "dC/dW2 = h @ (dC/dz2)'", "transpose"),
    ("square 3", "dC/dz1 = W2' @ (dC/dz2*(1 - h^2))", "order"),
    ("square 4", "dC/dh = W1' @ dC/dz2\ndC/dW1 = dC/dz1 @ h'", "variable"),
    ("relu 1", "dL/dz = dL/dh", "factor"),
    ("relu 2", "dL/dz = dL/dh*relu(z)", "slope"),
    ("relu 3", "dL/dW2 = dL/do @ z'", "variable"),
    ("soft 1", "dL/dz = y - p", "sign"),
    ("soft 2", "dp/dz = diag(p*(1 - p))", "diagonal"),
    ("soft 3", "dL/dz = (p - y)*p*(1 - p)", "factor"),
    ("rows 1", "dL/dS = P - Y", "factor"),
    ("rows 2", "dL/dW = X' @ dL/dS/4\ndL/dX = dL/dS @ W", "factor"),
    ("quad 1", "df/dx = 2*A @ x + c", "transpose"),
    ("quad 2", "df/dA = x' @ x", "order"),
    ("vrnn 1", "dL/dh1 = W @ dL/da2", "transpose"),
    ("vrnn 2", "dL/dU = dL/da2 @ x2'", "path"),
    ("prod 1", "dL/dA = B' @ dL/dC", "order"),
    ("prod 2", "dL/dC = 2*G @ C", "product"),
    ("prod 3", "dL/dB = A' * dL/dC", "product"),
    ("xor 1", "dJ/dw = dJ/dZ @ (X^2)'", "power"),
    ("xor 2", "dJ/db = dJ/dZ", "sum"),
    ("tied 1", "dL/dW = dL/dh @ x'", "path"),
    ("neuron 9", "delta = (a - y)*a", "factor"),
]
