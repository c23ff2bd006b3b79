"""A first derivative: compute with Values, call backward, and read the gradient."""

from autograd import Value, grad

x = Value(3.0)
y = x**2 + 2 * x
y.backward()
print(f"y = x² + 2x at 3 is {y:g}, and dy/dx = 2x + 2 is {x.grad:g}")


# grad turns a function into its derivative, which can be differentiated again.
def cube(x):
    return x**3


print(f"x³ at 5 has the derivatives {grad(cube)(5):g} and {grad(grad(cube))(5):g}")
