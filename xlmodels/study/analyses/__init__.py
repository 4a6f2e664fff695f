"""The analyses, one to a module. `study.analysis_catalogue` lists them."""
