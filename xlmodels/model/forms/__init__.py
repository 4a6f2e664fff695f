"""The few forms that every fitted model takes."""
