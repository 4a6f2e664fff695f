"""A model as worksheet formulas and parameter tables."""
