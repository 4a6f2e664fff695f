"""The demo, the templates and published models."""
