"""Plotly figures, the offline report and the live dashboard."""
