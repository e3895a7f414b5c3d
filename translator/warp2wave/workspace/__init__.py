"""The user's files: finding them, reading settings, and writing without losing anything."""
