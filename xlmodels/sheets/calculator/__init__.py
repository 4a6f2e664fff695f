"""The sheets of native formulas."""
