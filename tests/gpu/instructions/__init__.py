"""Small PTX kernels, and what NVIDIA's PTX ISA manual says that each must give.

It runs on any libcuda.so.1, and on a GPU host too, so it uses only the standard library.
"""
