"""Times the kernels in examples/ beside their peers, on a GPU."""
