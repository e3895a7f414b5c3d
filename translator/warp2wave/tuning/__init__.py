"""Launch configurations for AMD's GPUs, from what the compiler really produced."""
