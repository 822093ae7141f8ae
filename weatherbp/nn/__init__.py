"""A multilayer perceptron in NumPy alone. It knows nothing of weather."""
