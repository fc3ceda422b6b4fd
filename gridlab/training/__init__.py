"""The training methods, each a step from one state to the next."""
