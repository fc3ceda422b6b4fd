"""The window's model, with no Qt in it."""
