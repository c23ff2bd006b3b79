"""Fashion-MNIST with hidden layers of 256, 128 and 100, on the NumPy path.

    apt install dataset-fashion-mnist
    python examples/fashion_mnist.py [FOLDER]

The data is by Han Xiao, Kashif Rasul and Roland Vollgraf, of Zalando Research (2017). Their
README gives 0.8833 for a network of this shape.
"""

import gzip
import sys
from pathlib import Path

import numpy as np

import viz
from nn import Adam, VectorMLP, fit

FOLDER = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/datasets/fashion-mnist")
if not FOLDER.is_dir():
    sys.exit(f"There is no folder {FOLDER}.\n\n{__doc__}")


def read(part):
    def numbers(name, header):
        content = gzip.decompress((FOLDER / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    return numbers("images-idx3", 16).reshape(-1, 784) / np.float32(255), numbers("labels-idx1", 8)


X, y = read("train")
network = VectorMLP(784, [256, 128, 100, 10], seed=0, dtype="float32")
for rate, epochs in (1e-3, 12), (1e-4, 3):  # small steps at the end, to settle
    settings = {"epochs": epochs, "batch_size": 128, "progress": viz.progress_bar}
    fit(network, X, y, loss="cross_entropy", optimizer=Adam(rate), **settings)

X, y = read("t10k")
print(f"test accuracy {np.mean(network(X).argmax(axis=1) == y):.4f}")
