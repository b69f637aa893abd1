"""Godot 4's `move_and_slide`, in its own terms: pixels, y down and float32. See docs/godot.md."""
