"""What the parts of one window share. It changes only through the methods of `Studio`."""
