"""The options that several commands share."""


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
