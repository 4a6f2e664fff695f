"""A study: validating models on a dataset, keeping one, and saying what was found.

Start reading at `run`, which is the procedure. `recipes` and `analyses` declare what it can be
asked to do, and `findings` is what it returns.
"""
