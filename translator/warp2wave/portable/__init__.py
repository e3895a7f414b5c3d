"""`--portable`: one source for both vendors."""
