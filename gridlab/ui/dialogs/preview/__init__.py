"""The parts of the dialog that shows how a file was read."""
