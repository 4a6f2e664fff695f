"""A fitted model as plain arrays. Needs NumPy alone."""
