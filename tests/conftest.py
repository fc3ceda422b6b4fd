import os

from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# Seeded, and with no deadline, since a first call compiles.
settings.register_profile(
    "gridlab", derandomize=True, deadline=None, database=None, max_examples=40
)
settings.load_profile("gridlab")
