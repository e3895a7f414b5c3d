"""Whether a name is the toolkit's or the project's own."""
