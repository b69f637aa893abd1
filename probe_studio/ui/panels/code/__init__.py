"""The Code panel, and its place beside the canvas."""
