"""Files that ship with gridlab."""
