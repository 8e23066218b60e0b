"""Turns something that LLVM made into plain typed records. Knows no SQL."""
