"""Verification: how far forecasts can be trusted. Scores, their significance, cross-validation, comparison, tuning."""
