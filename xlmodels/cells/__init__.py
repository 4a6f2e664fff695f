"""What cells mean: text as numbers and units, and columns by name. Needs NumPy alone."""
