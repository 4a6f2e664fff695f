"""Building xlmodels.xlam."""
