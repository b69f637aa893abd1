"""A game in the user's own Godot 4. The driver that it runs there is in resources/godot."""
