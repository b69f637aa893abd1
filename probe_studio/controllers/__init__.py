"""Controllers, which move a body one frame at a time."""
