"""Our sheets inside a user's workbook."""
