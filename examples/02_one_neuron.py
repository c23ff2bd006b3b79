"""One neuron, stepped: the chain rule at each node, and then the picture."""

import viz
from autograd import Stepper, Value, why

w, x, b = Value(2, label="w"), Value(-1, label="x"), Value(3, label="b")
z = w * x + b
a = z.sigmoid()
L = (a - 1) ** 2
z.label, a.label, L.label = "z", "a", "L"

for step in Stepper(L):
    print(step, end="\n\n")

print(why(L, w))

viz.draw(L).save("neuron.svg")
viz.stepper(L).save("neuron.html")
print("\nOpen neuron.svg and neuron.html in a browser.")
