"""Proofs of which threads agree on a value. A hazard's walk guesses where it cannot know, and these stop."""
