"""A game's log as frames."""
