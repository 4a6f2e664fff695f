"""Mathematics as people type it and as worksheets spell it. Nothing is ever run as code."""
