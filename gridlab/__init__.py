"""A lab for self-organizing maps and Incremental Grid Growing."""
