"""Descriptors, hardware registers, modifiers, limits and lane maps, as values."""
