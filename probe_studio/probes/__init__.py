"""Ground probes, one a file, and their catalogue."""
