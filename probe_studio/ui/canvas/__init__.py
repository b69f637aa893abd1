"""The canvas, and what stands round it."""
