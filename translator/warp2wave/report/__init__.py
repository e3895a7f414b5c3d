"""Presenting findings and changes: as text, as JSON and as a diff."""
