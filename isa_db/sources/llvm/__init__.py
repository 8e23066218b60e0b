"""Reads an installed LLVM through a small C++ probe."""
