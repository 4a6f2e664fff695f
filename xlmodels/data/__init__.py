"""From cells to a typed table, and from a table to the rows and columns of one study."""
