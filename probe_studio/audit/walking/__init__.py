"""The walking audit: the ground, a plan of runs over it, and the findings that their events make."""
