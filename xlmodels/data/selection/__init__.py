"""Choosing a study's inputs, rows and groups."""
