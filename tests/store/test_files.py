import os
import signal
import threading
import time

import pandas as pd
import pytest
from support import content, run

import hedgerow
from hedgerow import StoreError
from hedgerow.store import lock
from hedgerow.store.files import Files


def test_a_file_is_replaced_whole_or_not_at_all_and_a_link_stays(tmp_path, monkeypatch):
    (link := tmp_path / "link").symlink_to(real := tmp_path / "real")
    hedgerow.write_whole(link, b"old")

    def interrupted(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupted)
    with pytest.raises(KeyboardInterrupt):
        hedgerow.write_whole(link, b"new")
    assert (real.read_bytes(), link.is_symlink(), len(list(tmp_path.iterdir()))) == (b"old", True, 2)


def test_a_store_on_s3_equals_one_on_disk(tmp_path, bucket):
    run(bucket.store, seeds=1)
    assert content(run(bucket.store)) == content(hedgerow.load(bucket.store)) == content(run(tmp_path))
    files = Files(bucket.store)
    assert len(pd.read_parquet(f"{files.root}/runs", filesystem=files.system)) == 2


@pytest.mark.parametrize("methods", ["GET HEAD PUT POST DELETE", "PUT"])
def test_an_outage_loses_nothing(tmp_path, bucket, caplog, methods):
    """It begins with the first result, and lasts until Arrow has given up and the writer has said that it waits."""
    began = []

    def fault(method, path):
        if "/log/" in path and method == "POST":
            began.append(path)
        return began and method in methods and "trying again" not in caplog.text and 503

    bucket.fault = fault
    assert content(run(bucket.store)) == content(run(tmp_path))
    assert "trying again for up to 30 minutes" in caplog.text


@pytest.mark.parametrize(("status", "patience"), [(403, 1800), (503, 0.3)])
def test_a_refusal_or_an_endless_outage_is_an_error_and_leaves_no_part_of_a_file(bucket, monkeypatch, status, patience):
    monkeypatch.setattr(lock, "OUTAGE_SECONDS", patience)
    bucket.fault = lambda method, path: method == "PUT" and path.endswith(".parquet") and status
    with pytest.raises(StoreError, match="cannot write log/"):
        run(bucket.store)
    assert Files(bucket.store).sizes("log") == {}


@pytest.mark.parametrize("moment", ["POST", "PUT"])
def test_an_interrupted_upload_is_whole(bucket, moment):
    def interrupt(method, path):
        if method == moment:
            bucket.fault = lambda method, path: None
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.1)

    files, bucket.fault = Files(bucket.store), interrupt
    earlier = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        files.write("file", b"all of it")
    # A signal that comes while the upload's thread starts leaves it running; Python would wait for it at exit.
    for thread in set(threading.enumerate()) - earlier:
        if thread.name.startswith("ThreadPoolExecutor"):
            thread.join()
    assert files.read("file") == b"all of it"
