"""`fpe_core`: the kernels, the choice of backend, and what native code does with memory."""
