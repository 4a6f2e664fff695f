"""The Excel add-in. An installed add-in's VBA calls `server` and `live` by those names."""
