"""The steps that a probe or a controller takes, the `Tracer` that records them, and parameters."""
