"""Rules on a file as a whole, and on the files that it includes."""
