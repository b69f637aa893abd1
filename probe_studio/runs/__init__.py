"""Played and logged frames, and their events."""
