"""What people act on: each day's extremes, and the chance of frost, rain and any other threshold."""
