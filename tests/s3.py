"""Moto's S3 on loopback, with faults to order."""

import logging
import os
import threading
from contextlib import contextmanager
from unittest import mock

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from hedgerow.store.files import Files

CREDENTIALS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}


class Bucket:
    """`fault(method, path)` may give a status to answer with instead."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.fault = lambda method, path: None
        self.port = 0
        self.listen()
        query = f"?scheme=http&region=us-east-1&endpoint_override=127.0.0.1:{self.port}"
        Files(f"s3://results{query}&allow_bucket_creation=true").system.create_dir("results")
        self.store = f"s3://results/study-{self.port}{query}"

    def listen(self):
        self.server = make_server("127.0.0.1", self.port, self.answer, threaded=True)
        self.port = self.server.port
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, request, start_response):
        if status := self.fault(request["REQUEST_METHOD"], request["PATH_INFO"]):
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            start_response(f"{status} Fault", [("Content-Length", "0")])
            return []
        return self.moto(request, start_response)


@contextmanager
def serving():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with mock.patch.dict(os.environ, CREDENTIALS):
        bucket = Bucket()
        try:
            yield bucket
        finally:
            bucket.server.shutdown()
