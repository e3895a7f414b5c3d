"""What CUDA allows and AMD's GPUs cannot do, however it is spelled."""
