"""The 4-3-3-2 network: 35 parameters, each with its textbook name."""

import viz
from autograd import Stepper, why
from nn import MLP, cross_check, loss

network = MLP(4, [3, 3, 2], activation="sigmoid", output="sigmoid", seed=0)
X, Y = [[0.5, -0.2, 0.8, 0.1]], [[1, 0]]
C = loss(network, X, Y, "half_sse")
print(len(network.parameters()), "parameters\n")

# Neuron 2 of layer 3 hands its δ to its weights, its bias and the layer before.
print(Stepper(C).until("z3_2"), end="\n\n")

# A weight of the first layer reaches the loss along 3 × 2 paths.
print(why(C, "w2_1_1", top=2), end="\n\n")

# The δ recursion in NumPy gives the same numbers.
print(cross_check(network, X, Y, "half_sse"))

viz.draw(C).save("network.svg")
viz.stepper(C).save("network.html")
