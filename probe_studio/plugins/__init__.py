"""Loading and running a user's own code."""
