"""Memory over a long stretch of random use: python -m tests.benchmarks.soak [MINUTES]"""

import os
import sys
import time
from pathlib import Path

from gridlab.ui.application import create_application
from tests.benchmarks.screen import virtual_screen
from tests.ui.user import User, write_table
from tests.ui.wanderer import Wanderer


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def main(minutes=20):
    with virtual_screen() as folder:
        application = create_application()
        user = User()
        files = [write_table(folder / "table.csv", 3000), user.save_as(folder / "run.gridlab")]
        wanderer, actions = Wanderer(user, 1, files), 0
        print("| Minute | Actions | Resident MB | Widgets |\n|---|---|---|---|")
        for minute in range(1, int(minutes) + 1):
            end = time.monotonic() + 60
            while time.monotonic() < end:
                wanderer.step()
                actions += 1
            print(
                f"| {minute} | {actions:,} | {resident_megabytes()} | "
                f"{len(application.allWidgets())} |",
                flush=True,
            )
        wanderer.rest()
        user.window.quit()
        print(*wanderer.faults(), sep="\n", flush=True)
    os._exit(bool(wanderer.faults()))  # Qt would complain that its screen has gone


if __name__ == "__main__":
    main(*sys.argv[1:])
