"""Learners, and their lowering to the plain forms."""
