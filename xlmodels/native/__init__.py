"""A model as worksheet formulas and the tables that they read."""
