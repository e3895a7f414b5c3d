"""A whole run over a tree: indexing it, porting its sources and build files, and delivering the result."""
