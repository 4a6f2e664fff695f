"""The ribbon's buttons."""
