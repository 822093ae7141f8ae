import os

import pytest

from weatherbp import files
from weatherbp.errors import RetryError
from weatherbp.files import locked


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(tmp_path):
    path, plain = tmp_path / "new" / ("a" * 250), tmp_path / "plain"
    files.write_text(path, "one")
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    files.write_text(path, "two")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (0o640, "two")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner_and_group(tmp_path):
    path = tmp_path / "a"
    path.touch()
    os.chown(path, 1234, 2345)
    files.write_text(path, "two")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 2345)


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    files.write_text(tmp_path / "link", "one")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "one"


def test_an_interruption_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as file:
        file.write(b"ne")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_only_abandoned_drafts_are_swept(tmp_path):
    old, busy, other = (tmp_path / name for name in (".a.1.weatherbp-draft", ".a.2.weatherbp-draft", ".a.tmp"))
    for path in (old, busy, other):
        path.touch()
        os.utime(path, None if path is busy else (0, 0))
    files.write_text(tmp_path / "a", "one")
    assert [path.exists() for path in (old, busy, other)] == [False, True, True]


def test_a_lock_has_one_holder_under_any_name(tmp_path):
    (tmp_path / "link").symlink_to("a")
    with locked(tmp_path / "a"), pytest.raises(RetryError, match="Another run"), locked(tmp_path / "link", wait=0.01):
        pass
    with locked(tmp_path / "link"):
        files.write_text(tmp_path / "a", "free again")
