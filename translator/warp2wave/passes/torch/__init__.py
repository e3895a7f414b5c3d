"""PyTorch extensions."""
