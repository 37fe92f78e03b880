"""Gradient catalysts and their base criteria."""
