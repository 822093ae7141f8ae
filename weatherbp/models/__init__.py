"""Forecasts from a station's history: the methods, their ensemble, its calibration, and the model file."""
