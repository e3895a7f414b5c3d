"""Spans, edits, findings, tables and errors: what every other package speaks in."""
