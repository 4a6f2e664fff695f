"""Our sheets and models inside a user's workbook."""
