"""What the menu items do that takes more than a line."""
