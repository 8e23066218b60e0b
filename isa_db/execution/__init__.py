"""Running whole kernels on the CPU, from the formulas of their instructions."""
