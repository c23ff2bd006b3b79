"""Step neurons make logic gates, but descent cannot train them: a step has no slope."""

from autograd import why
from nn import Neuron, fit, loss

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]

AND = Neuron(2, activation="step", weights=[1, 1], bias=-1.5)
OR = Neuron(2, activation="step", weights=[1, 1], bias=-0.5)
print("AND", [int(AND(x).data) for x in INPUTS])
print("OR ", [int(OR(x).data) for x in INPUTS])

# Ask the OR gate to become an AND gate. It is wrong on [0, 1], yet no gradient says so.
print(why(loss(OR, [[0, 1]], [0]), OR.b))

# A sigmoid is a step with a slope, so from the same weights it learns.
soft = Neuron(2, activation="sigmoid", weights=[1, 1], bias=-0.5)
fit(soft, INPUTS, [0, 0, 0, 1], loss="sse", epochs=500)
print("\nlearned AND", [round(soft(x).data) for x in INPUTS])
