"""A published model, typed into a sheet."""
