"""The errors that are meant for the user to read."""


class GridlabError(ValueError):
    """Input that gridlab cannot work with. The message names the cause and is shown as it is."""


class Interrupted(Exception):
    """Long work was cancelled. Nothing has changed."""


class FileChanged(GridlabError):
    """Saving would replace what someone else has saved since."""
