"""The window's commands. A menu lists those that the open scene can use, and F1 lists every key."""
