"""Neural networks and ridge regression in NumPy alone. Nothing here knows about weather."""
