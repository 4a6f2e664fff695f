"""Results as sheets and charts."""
