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
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.05)
    with lock.locked(Files(tmp_path)):
        os.utime(tmp_path / LOCK, (time.time() - 3600,) * 2)  # taken an hour ago
        deadline = time.time() + 60
        while not hedgerow.activity(tmp_path).running:
            assert time.time() < deadline
            time.sleep(0.02)
    assert not hedgerow.activity(tmp_path).running
    (tmp_path / LOCK).write_text("left by a killed writer")
    os.utime(tmp_path / LOCK, (time.time() - 13,) * 2)
    assert not hedgerow.activity(tmp_path).running
