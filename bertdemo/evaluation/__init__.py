"""Scores on held-out data, reached through the same tasks that the app calls."""
