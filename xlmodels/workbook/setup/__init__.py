"""The setup sheet: one study to a row."""
