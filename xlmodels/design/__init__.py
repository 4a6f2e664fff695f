"""Choosing inputs that meet a demand. Needs only models."""
