"""Folds, scores and their significance: how far a forecast can be trusted."""
