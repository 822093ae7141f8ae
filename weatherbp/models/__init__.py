"""Fitting, predicting, saving and loading: the one path from observations to a forecast."""
