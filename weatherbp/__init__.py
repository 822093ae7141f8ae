"""Forecast the weather at one station from its own records."""
