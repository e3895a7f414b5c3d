"""Asking libclang."""
