"""Observers that find what a GPU lets pass: races, values that nothing wrote, and missing waits."""
