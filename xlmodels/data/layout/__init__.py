"""Finding the table among a sheet's cells."""
