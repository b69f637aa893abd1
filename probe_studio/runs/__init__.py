"""Played and logged frames, their events and the causes of those."""
