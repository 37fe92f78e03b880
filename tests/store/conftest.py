import pytest
import s3

from hedgerow.store import lock


@pytest.fixture
def quick_lease(monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.1)


@pytest.fixture
def bucket(quick_lease):
    with s3.serving() as bucket:
        yield bucket
