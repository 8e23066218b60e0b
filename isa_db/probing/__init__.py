"""Finds what builtins and intrinsics give, by compiling calls and decoding the code. Users never run it."""
