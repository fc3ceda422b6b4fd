"""What the window shows, worked out off its thread and with no Qt."""
