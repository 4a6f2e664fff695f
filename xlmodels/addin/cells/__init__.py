"""The XM_ cell functions."""
