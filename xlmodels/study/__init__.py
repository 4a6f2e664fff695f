"""Validation, analyses and recipes. Returns plain tables."""
