"""Unfolding: a place in the plane for each row, found from the Hebbian links."""
