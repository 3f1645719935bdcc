import os
import stat

import pytest

from poisson_tasks.files import replacing


def write(path, content=b"new"):
    with replacing(path) as file:
        file.write(content)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write(path := tmp_path / "a" / "file", b"old")
    with pytest.raises(TypeError):
        write(path, None)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(tmp_path, exists):
    target, link = tmp_path / "target", tmp_path / "link"
    link.symlink_to(target)
    if exists:
        target.touch()
    write(link)
    assert link.is_symlink() and target.read_bytes() == b"new"


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "file").touch(0o600)
    write(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_what_is_not_a_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe)
    assert pipe.is_fifo() and os.read(reader, 9) == b"new"
    os.close(reader)
    with pytest.raises(IsADirectoryError):
        write(tmp_path)
