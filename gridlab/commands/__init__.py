"""The subcommands of `gridlab`, one a file."""
