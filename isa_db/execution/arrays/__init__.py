"""The numbers of the notation as numpy arrays, with a row for each wave and a column for each lane.

A formula is worked through once, on values that stand for arrays. That leaves a graph of numpy calls to run each time.
"""
