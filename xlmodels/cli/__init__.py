"""The command line."""

from xlmodels.cli.commands import main

__all__ = ["main"]
