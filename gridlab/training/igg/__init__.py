"""Incremental Grid Growing."""
