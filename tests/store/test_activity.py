import os
import time

import hedgerow
from hedgerow.store import lock
from hedgerow.store.files import LOCK, Files


def test_a_system_lock_is_seen_without_being_taken(tmp_path):
    with lock.locked(Files(tmp_path)):
        assert hedgerow.activity(tmp_path).running
    assert not hedgerow.activity(tmp_path).running


def test_a_lease_counts_while_it_is_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_system_lock", lambda files: None)
    with lock.locked(Files(tmp_path)):
        assert hedgerow.activity(tmp_path).running
    assert not hedgerow.activity(tmp_path).running
    (tmp_path / LOCK).write_text("left by a killed writer")
    os.utime(tmp_path / LOCK, (time.time() - 13,) * 2)
    assert not hedgerow.activity(tmp_path).running
