"""A failed write leaves the earlier file whole, and says why."""

import os
import stat
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from gridlab.errors import GridlabError, Interrupted
from gridlab.lab.exports.kinds import EXPORTS, export
from gridlab.lab.files import check_writable, replacing
from gridlab.lab.session import Session
from gridlab.progress import watched
from tests.lab.sessions.make import image, som

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="These are POSIX's rules")

NAMES = [
    "session.gridlab",
    "rows.parquet",
    *(f"{kind.name}{kind.suffixes[0]}" for kind in EXPORTS.values()),
]
NOBODY = 65534


@pytest.fixture(scope="module")
def session():
    session = Session.start(image(), som())
    session.run.run_to()
    return session


def write(session, path):
    session.save(path) if path.stem == "session" else export(session.run, path.stem, path)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@contextmanager
def full_disk():
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def unprivileged():
    """Root may write anywhere, so it acts as another user."""
    if os.geteuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@pytest.mark.parametrize("name", NAMES)
def test_a_full_disk_leaves_the_earlier_file(session, tmp_path, name):
    write(session, path := tmp_path / name)
    earlier = path.read_bytes()
    with pytest.raises(GridlabError, match=rf"{name}: file too large\.$"), full_disk():
        write(session, path)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", NAMES)
def test_writing_keeps_a_files_permissions(session, tmp_path, name):
    (path := tmp_path / name).touch()
    path.chmod(0o640)
    write(session, path)
    assert path.stat().st_size and mode(path) == 0o640


@pytest.fixture
def open_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


@pytest.mark.parametrize(("of_folder", "of_file"), [(0o555, 0o666), (0o777, 0o444), (0o666, 0o666)])
def test_what_is_read_only_stays_as_it_is(session, open_folder, of_folder, of_file):
    (path := open_folder / "run.gridlab").write_text("earlier")
    path.chmod(of_file)
    open_folder.chmod(of_folder)
    with pytest.raises(GridlabError, match="permission denied"), unprivileged():
        session.save(path)
    open_folder.chmod(0o700)
    assert path.read_text() == "earlier"


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid(), reason="Only root can give a group")
def test_a_groups_rights_never_pass_to_another(open_folder):
    (path := open_folder / "shared.txt").touch()
    os.chown(path, NOBODY, 4321)
    path.chmod(0o660)
    with replacing(path):
        pass
    assert (path.stat().st_gid, mode(path)) == (4321, 0o660)
    os.chown(path, NOBODY, 4321)
    with unprivileged(), replacing(path):
        pass
    assert mode(path) == 0o600


def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (path := tmp_path / "private.txt").touch(0o600)
    with replacing(path) as temporary:
        assert mode(temporary) == 0o600


def test_a_new_file_gets_the_usual_permissions_and_a_replaced_one_a_new_date(tmp_path):
    (usual := tmp_path / "usual").touch()
    with replacing(path := tmp_path / "new"):
        pass
    assert mode(path) == mode(usual)
    os.utime(path, (0, 0))
    with replacing(path):
        pass
    assert path.stat().st_mtime >= usual.stat().st_mtime


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to("real")
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink() and (tmp_path / "real").read_text() == "new"


def test_a_cancelled_save_leaves_the_earlier_file(session, tmp_path):
    (path := tmp_path / "run.gridlab").write_text("earlier")
    with pytest.raises(Interrupted), watched(lambda: True):
        session.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_only_abandoned_parts_are_cleared_away(tmp_path):
    with replacing(tmp_path / "a.csv") as abandoned:
        pass
    (other := tmp_path / ".download.12345678.part").touch()
    abandoned.touch()
    with replacing(tmp_path / "b.csv") as busy:
        for path in (abandoned, other):
            os.utime(path, (0, 0))
        with replacing(tmp_path / "c.csv"):
            assert (abandoned.exists(), busy.exists(), other.exists()) == (False, True, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("input.csv", "it is the input"),
        ("alias.csv", "it is the input"),
        (".", "it is not a file"),
        ("none/run.gridlab", "there is no folder"),
        ("input.csv/run.gridlab", "there is no folder"),
        ("loop", "symbolic links"),
        pytest.param("x" * 300, "too long", id="long"),
    ],
)
def test_a_write_that_cannot_work_is_refused_at_once(tmp_path, name, cause):
    (source := tmp_path / "input.csv").touch()
    (tmp_path / "alias.csv").symlink_to(source)
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(GridlabError, match=cause):
        check_writable(tmp_path / name, [tmp_path / ("y" * 300), source])
