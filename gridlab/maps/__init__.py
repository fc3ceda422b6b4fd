"""Lattices, and the maps that put weights on them."""
