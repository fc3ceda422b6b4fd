"""How well a map fits its data."""
