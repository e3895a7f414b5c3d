"""Compares the commands of a project's own build with those of its port's."""
