"""The launcher's decisions. Commands are recorded, never run."""

import ast
import importlib.util
import io
import os
import shutil
import sys
import threading
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gridlab.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "packaging" / "launch.py"

spec = importlib.util.spec_from_file_location("launch", SCRIPT)
launch = importlib.util.module_from_spec(spec)
spec.loader.exec_module(launch)

OFFSCREEN = launch.OFFSCREEN_LIBRARIES
WINDOW = OFFSCREEN | launch.XCB_LIBRARIES


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def commands(monkeypatch):
    ran = []
    monkeypatch.setattr(launch, "run", lambda command: ran.append(command) or True)
    return ran


@pytest.fixture
def environment(tmp_path, monkeypatch, commands):
    def create(folder, **_):
        python = launch.Environment(folder.parent).python
        python.parent.mkdir()
        python.touch()

    monkeypatch.setattr(venv, "create", create)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: spec)
    root = tmp_path / "a checkout"
    root.mkdir()
    (root / "requirements.lock").write_text("numpy==2.0\n")
    (root / "pyproject.toml").write_text("[project]\n")
    return launch.Environment(root)


@pytest.fixture
def debian(monkeypatch, commands):
    """An ordinary user's Debian that lacks libEGL."""
    monkeypatch.setattr(launch, "can_load", lambda name: name != "libEGL.so.1")
    monkeypatch.setattr(launch, "has_fonts", lambda: True)
    monkeypatch.setattr(launch, "is_root", lambda: False)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(sys, "stdin", io.StringIO())


def installs(environment, commands, *extra):
    """The names of what one start installs."""
    commands.clear()
    environment.ensure(*extra)
    return [Path(command[-1]).name for command in commands]


EVERYTHING = ["setuptools", "a checkout"]


def test_only_the_first_start_installs(environment, commands):
    assert installs(environment, commands) == EVERYTHING
    assert installs(environment, commands) == []


def test_tools_are_installed_only_for_the_option_that_needs_them(environment, commands):
    assert installs(environment, commands) == EVERYTHING
    assert installs(environment, commands, "test") == ["a checkout[test]"]
    assert installs(environment, commands, "lint") == ["a checkout[lint]"]
    assert {"--quiet", str(environment.requirements)} <= set(commands[0])
    assert installs(environment, commands, "test") == installs(environment, commands) == []


def test_a_new_lock_starts_from_an_empty_environment(environment, commands):
    environment.ensure()
    dropped = environment.folder / "dropped"
    dropped.mkdir()
    environment.requirements.write_text("numpy==2.1\n")
    assert installs(environment, commands) == EVERYTHING
    assert not dropped.exists()


def test_new_metadata_reinstalls_only_gridlab(environment, commands):
    environment.ensure()
    (environment.root / "pyproject.toml").write_text("[project]\nversion = '2'\n")
    assert installs(environment, commands) == ["a checkout"]


@pytest.mark.parametrize("attribute", ["version", "base_prefix"])
def test_another_python_reinstalls(environment, commands, monkeypatch, attribute):
    environment.ensure()
    with monkeypatch.context() as patch:
        patch.setattr(sys, attribute, "another")
        assert installs(environment, commands) == EVERYTHING


def test_a_moved_checkout_reinstalls(environment, commands, tmp_path):
    environment.ensure()
    moved = launch.Environment(environment.root.rename(tmp_path / "moved"))
    assert installs(moved, commands) == ["setuptools", "moved"]


def test_an_unfinished_install_is_done_again(environment, commands, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(launch, "run", lambda command: "-e" not in command)
        with pytest.raises(launch.SetupError, match="install failed"):
            environment.ensure()
    assert installs(environment, commands) == EVERYTHING


def test_someone_elses_environment_is_left_alone(environment):
    environment.folder.mkdir()
    theirs = environment.folder / "pyvenv.cfg"
    theirs.touch()
    with pytest.raises(launch.SetupError, match="not made by this launcher"):
        environment.ensure()
    assert list(environment.folder.iterdir()) == [theirs]


@pytest.mark.skipif(os.name == "nt", reason="Windows does not wait for long")
def test_a_second_launcher_waits_and_installs_nothing(environment, commands):
    environment.ensure()
    commands.clear()
    stamp = environment.stamp.read_text()
    environment.stamp.unlink()
    second = threading.Thread(target=environment.ensure)
    with environment.marker.open("a") as marker:
        launch.wait_for_lock(marker.fileno())
        second.start()
        second.join(0.1)
        assert second.is_alive()
        environment.stamp.write_text(stamp)
    second.join()
    assert commands == []


def test_python_without_venv_gets_the_line_that_fixes_it(environment, debian, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(launch.SetupError, match=r"sudo apt-get install -y python3\.\d+-venv"):
        environment.ensure()


def test_an_old_python_gets_a_message(monkeypatch):
    tree = ast.parse(SCRIPT.read_text(encoding="utf-8"), feature_version=(3, 6))
    code = compile(tree, SCRIPT, "exec")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 or newer"):
        patch.setattr(sys, "version_info", (3, 10, 0))
        exec(code, {})


@pytest.mark.parametrize(
    ("args", "env", "expected"),
    [
        ([], {"DISPLAY": ":0"}, WINDOW),
        (["train.csv"], {"DISPLAY": ":0"}, WINDOW),
        ([], {}, {}),
        ([], {"QT_QPA_PLATFORM": "offscreen"}, OFFSCREEN),
        ([], {"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, OFFSCREEN),
        ([], {"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"}, WINDOW),
        (["train", "x.csv"], {"DISPLAY": ":0"}, {}),
        (["x.csv", "--help"], {"DISPLAY": ":0"}, {}),
        (["--version"], {"DISPLAY": ":0"}, {}),
        (["--test"], {"DISPLAY": ":0"}, OFFSCREEN),
        (["--bundle"], {}, WINDOW),
    ],
)
def test_needed_libraries(args, env, expected):
    assert launch.needed_libraries(args, env) == expected


def test_root_installs_what_is_missing(debian, commands, monkeypatch):
    monkeypatch.setattr(launch, "is_root", lambda: True)
    monkeypatch.setattr(launch, "has_fonts", lambda: False)
    launch.ensure_libraries({})
    assert commands == []
    launch.ensure_libraries(WINDOW)
    update, install = commands
    assert update[-1] == "update"
    assert install[-2:] == ["libegl1", "fonts-dejavu-core"]
    assert "sudo" not in install


def test_sudo_is_used_after_a_yes(debian, commands, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("y\n"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    launch.ensure_libraries(WINDOW)
    assert [command[0] for command in commands] == ["sudo", "sudo"]


@pytest.mark.parametrize("stdin", [Terminal("n\n"), Terminal("\n"), io.StringIO("y\n")])
def test_without_consent_the_line_is_printed(debian, commands, monkeypatch, stdin):
    monkeypatch.setattr(sys, "stdin", stdin)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(launch.SetupError, match=r"sudo apt-get install -y libegl1$"):
        launch.ensure_libraries(WINDOW)
    assert commands == []


def test_other_distributions_are_told_the_libraries(debian, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(launch.SetupError, match=r"libEGL\.so\.1$"):
        launch.ensure_libraries(WINDOW)


def test_set_up_output_stays_off_stdout(capfd):
    assert launch.run([sys.executable, "-c", "print('chatter')"])
    out, err = capfd.readouterr()
    assert (out, err.strip()) == ("", "chatter")


@pytest.fixture
def started(environment, monkeypatch, tmp_path):
    """Where, on which Qt platform and with which module and arguments `main` hands over."""
    seen = []

    def hand_over(command):
        module = command[command.index("-m") + 1 :]
        seen.append((Path.cwd(), os.environ["QT_QPA_PLATFORM"], module))
        return 7

    monkeypatch.setattr(launch, "ROOT", environment.root)
    monkeypatch.setattr(launch, "ensure_libraries", lambda libraries: None)
    monkeypatch.setattr(launch, "hand_over", hand_over)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.chdir(tmp_path)
    return seen


def test_gridlab_runs_in_the_callers_folder(started, tmp_path, capsys):
    assert launch.main(["train", "x.csv", "--json"]) == 7
    assert started == [(tmp_path, "xcb", ["gridlab", "train", "x.csv", "--json"])]
    assert capsys.readouterr().out == ""


def test_pytest_runs_offscreen_in_the_checkout(started, environment):
    assert launch.main(["--test", "-k", "phi"]) == 7
    assert started == [(environment.root, "offscreen", ["pytest", "-k", "phi"])]


def test_the_bundle_is_built_in_the_checkout(started, environment):
    assert launch.main(["--bundle"]) == 7
    [(folder, _, (module, *_, recipe))] = started
    assert (folder, module) == (environment.root, "PyInstaller")
    assert (ROOT / Path(recipe).relative_to(folder)).is_file()


def test_every_command_is_known_to_need_no_window():
    assert set(COMMANDS) == launch.WINDOWLESS_COMMANDS


def test_a_failed_set_up_starts_nothing(started, environment, capsys):
    environment.requirements.unlink()
    assert launch.main([]) == 1
    assert started == []
    assert "requirements.lock" in capsys.readouterr().err


def test_the_lock_covers_the_project():
    """The launcher holds pip to the lock, so a dependency left out of it would float."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    declared = config["build-system"]["requires"] + config["project"]["dependencies"]
    for extra in config["project"]["optional-dependencies"].values():
        declared += extra

    def applying(lines):
        return [r for r in map(Requirement, lines) if r.marker is None or r.marker.evaluate()]

    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    locked = {
        canonicalize_name(pin.name): str(pin.specifier).removeprefix("==")
        for pin in applying(line for line in lines if not line.startswith("#"))
    }
    for requirement in applying(declared):
        version = locked.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, (
            f"{requirement} is not locked: run the command at the top of requirements.lock"
        )
