import logging
import threading

import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from hedgerow.store import lock
from hedgerow.store.files import Files


class Bucket:
    """Moto's S3 on loopback. `fault(method, path)` may give a status to answer with instead."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.fault = lambda method, path: None
        self.server = make_server("127.0.0.1", 0, self.answer, threaded=True)
        self.query = f"?scheme=http&region=us-east-1&endpoint_override=127.0.0.1:{self.server.port}"
        self.store = f"s3://results/study-{self.server.port}{self.query}"

    def answer(self, request, start_response):
        if status := self.fault(request["REQUEST_METHOD"], request["PATH_INFO"]):
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            start_response(f"{status} Fault", [("Content-Length", "0")])
            return []
        return self.moto(request, start_response)


@pytest.fixture
def quick_lease(monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.1)


@pytest.fixture
def bucket(monkeypatch, caplog, quick_lease):
    caplog.set_level(logging.ERROR, "werkzeug")
    caplog.set_level(logging.WARNING)
    settings = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "EC2_METADATA_DISABLED": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    bucket = Bucket()
    threading.Thread(target=bucket.server.serve_forever, args=[0.05]).start()
    Files(f"s3://results{bucket.query}&allow_bucket_creation=true").system.create_dir("results")
    yield bucket
    bucket.server.shutdown()
