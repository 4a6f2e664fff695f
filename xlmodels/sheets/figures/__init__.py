"""Figures, as Excel charts and as pictures."""
