"""The papers' experiments, and the claims that they are held to."""
