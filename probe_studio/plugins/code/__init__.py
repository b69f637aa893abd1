"""Following a probe line by line, for the Code panel."""
