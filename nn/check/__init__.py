"""The two paths against each other, and a user's backward pass against them."""
