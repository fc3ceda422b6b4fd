# PyInstaller's recipe for the desktop bundle: python3 packaging/launch.py --bundle
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(SPECPATH).parent
ICON = ROOT / "resources" / "icon.png"

# Commands, public names and rasterio's parts are imported by name, where the analysis cannot follow.
modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "gridlab").rglob("*.py")
]
resources = [
    (path, Path("gridlab", path.parent.relative_to(ROOT)))
    for path in (ROOT / "resources").rglob("*.*")
    if path.suffix != ".pyc"
]
# The libraries import these only where they are installed, or for what gridlab never asks.
UNUSED = [
    *("hypothesis", "mypy", "pandas", "pygments", "pytest", "rich", "setuptools", "tkinter"),
    *("pyqtgraph.examples", "pyqtgraph.opengl"),
]

analysis = Analysis(
    [ROOT / "gridlab" / "__main__.py"],
    pathex=[ROOT],
    hiddenimports=modules + collect_submodules("rasterio") + collect_submodules("attr"),
    datas=resources
    + collect_data_files("rasterio", includes=["gdal_data", "proj_data"])
    + collect_data_files("sklearn.datasets", includes=["data", "descr"]),
    excludes=UNUSED,
    # The kernel cache is named after these sources, and numba finds its entries by their paths.
    module_collection_mode={"gridlab.kernels": "py"},
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="gridlab",
    icon=str(ICON),
    # One program serves the commands and the window, so Windows shows no console of its own.
    hide_console="hide-early",
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="gridlab")
# This does nothing but on macOS.
SESSION = {
    "CFBundleTypeName": "gridlab session",
    "CFBundleTypeExtensions": ["gridlab"],
    "CFBundleTypeRole": "Editor",
    "LSHandlerRank": "Owner",
}
PLIST = {"LSBackgroundOnly": False, "CFBundleDocumentTypes": [SESSION]}
BUNDLE(folder, name="gridlab.app", icon=str(ICON), info_plist=PLIST)

if sys.platform == "linux":
    desktop = shutil.copytree(ROOT / "packaging" / "linux", Path(folder.name, "desktop"))
    shutil.copy(ICON, desktop / "gridlab.png")
