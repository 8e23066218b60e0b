"""PTX as NVIDIA's ptxas takes it, which is more than LLVM has records for."""
