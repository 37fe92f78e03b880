"""Dominance, and what a front is worth."""
