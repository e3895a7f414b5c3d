"""The headers that are written into users' trees."""
