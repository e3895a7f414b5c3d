"""What holds for a file because of the files around it."""
