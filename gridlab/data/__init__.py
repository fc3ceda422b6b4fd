"""Data sets: reading, generating and scaling them."""
