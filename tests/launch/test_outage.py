import threading
import time

import s3
from support import content, function, run, until


def test_two_minutes_without_s3_lose_nothing(tmp_path, simulators, caplog):
    """From the first call on, S3 answers 503 for a minute, and then refuses connections for another."""

    def outage():
        until(lambda: simulators.noted.stat().st_size, seconds=600)
        bucket.fault = lambda method, path: 503
        time.sleep(60)
        bucket.server.shutdown()
        time.sleep(60)
        bucket.fault = lambda method, path: None
        bucket.listen()

    keys = {"problems": [function(simulators["bowls"])], "budget": 40}
    with s3.serving() as bucket:
        (thread := threading.Thread(target=outage)).start()
        results = run(bucket.store, {"workers": 2}, **keys)
        assert not thread.is_alive()
    assert "trying again" in caplog.text
    assert len(simulators.calls()) == 2 * 40
    assert content(results) == content(run(tmp_path / "disk", **keys))
