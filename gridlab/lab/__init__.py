"""Experiments, their runs and their sessions."""
