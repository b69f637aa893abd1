"""The figure of each idea of the method, and of a controller's moves."""
