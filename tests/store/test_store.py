import errno
import json
import os

import pandas as pd
import pyarrow.compute as pc
import pytest
from support import content, log_rows, run

import hedgerow
from hedgerow import InputError, StoreError
from hedgerow.cli.main import main
from hedgerow.store.files import Files
from hedgerow.store.merging import merge
from hedgerow.store.store import Store


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def rewrite_log(store, pieces):
    for path in store.log.sizes():
        store.files.delete(path)
    for piece in pieces:
        store.log.append([piece])


def test_the_tables_are_plain_parquet(tmp_path):
    results = run(tmp_path)
    for name, rows in {"runs": 2, "rounds": 8, "evaluations": 24}.items():
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / name), getattr(results, name))
        assert len(getattr(hedgerow.load(tmp_path), name)) == rows


def test_repeated_and_shuffled_rows_count_once(tmp_path):
    expected, store = content(run(tmp_path)), Store(tmp_path)
    rows = log_rows(store)
    rewrite_log(store, [rows[20:], rows[::-1], rows[5:25]])
    assert content(hedgerow.load(tmp_path)) == expected


@pytest.mark.parametrize("damage", [lambda data: data[:-50], lambda data: data[:40] + b"\xff\x00" * 4 + data[48:]])
def test_a_damaged_file_is_named_and_its_rows_are_made_again(tmp_path, caplog, damage):
    expected, store = content(run(tmp_path)), Store(tmp_path)
    rows = log_rows(store)
    rewrite_log(store, [rows[:11], rows[11:14], rows[14:]])  # the second holds one round of one run
    store.files.delete("runs/part-0.parquet")  # or the tables would stand in
    victim = list(store.log.sizes())[1]
    store.files.write(victim, damage(store.files.read(victim)))
    results = hedgerow.load(tmp_path)
    assert results.damaged == (victim,)
    assert victim in caplog.text
    assert results.runs[["status", "evaluations"]].values.tolist() == [["partial", 8], ["done", 12]]
    assert content(run(tmp_path)) == expected


@pytest.mark.parametrize("name", ["study.json", "rounds/part-0.parquet"])
def test_other_damaged_files_are_restored(tmp_path, name):
    expected = content(run(tmp_path))
    (tmp_path / name).write_bytes(b"{")
    run(tmp_path)
    assert content(hedgerow.load(tmp_path)) == expected
    assert len(pd.read_parquet(tmp_path / "rounds")) == 8


def test_a_kill_during_compaction_loses_nothing(tmp_path, monkeypatch):
    expected, store = content(run(tmp_path)), Store(tmp_path)
    rows = log_rows(store)
    rewrite_log(store, [rows[k : k + 5] for k in range(0, len(rows), 5)])

    def die_after_one(files, path, delete=Files.delete):
        delete(files, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Files, "delete", die_after_one)
        store.log.compact()
    assert content(hedgerow.load(tmp_path)) == content(run(tmp_path)) == expected
    assert len(store.log.sizes()) == 1


def test_a_reader_follows_compaction(tmp_path):
    run(tmp_path)
    rows = log_rows(store := Store(tmp_path))
    rewrite_log(store, [rows[:10], rows[10:]])
    scan = Store(tmp_path).log.scan()
    next(scan)
    store.log.compact()
    assert sum(map(len, scan)) == len(rows)


def test_a_full_disk_is_named_and_the_store_stays_usable(tmp_path, monkeypatch):
    expected = content(run(tmp_path / "whole", seeds=3))
    run(tmp_path / "full", {"seeds": [0]}, seeds=3)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched, pytest.raises(StoreError, match=r"log/.*No space left"):
        patched.setattr(os, "fsync", full)
        run(tmp_path / "full", seeds=3)
    assert len(hedgerow.load(tmp_path / "full").runs) == 1
    assert content(run(tmp_path / "full", seeds=3)) == expected


def test_a_newer_format_is_refused_untouched(tmp_path):
    run(tmp_path)
    (tmp_path / "study.json").write_text(json.dumps({"format": 99}))
    before = snapshot(tmp_path)
    for use in (run, hedgerow.load):
        with pytest.raises(StoreError, match="format 99"):
            use(tmp_path)
    assert snapshot(tmp_path) == before


def test_a_folder_with_other_content_is_refused(tmp_path):
    (tmp_path / "study.json").write_text("mine")
    with pytest.raises(InputError, match="not a store"):
        run(tmp_path)
    assert snapshot(tmp_path) == {tmp_path / "study.json": b"mine"}


def test_merged_shards_equal_the_whole_study(tmp_path, capsys):
    keys = {"seeds": 6, "strategies": ["sobol", "random"]}
    shards = [run(tmp_path / str(k), {"shard": (k, 3)}, **keys) for k in (1, 2, 3)]
    assert sum(len(shard.runs) for shard in shards) == 12
    assert main(["merge", *(shard.store for shard in shards), "--into", str(tmp_path / "all")]) == 0
    assert "12 of 12 runs done" in capsys.readouterr().out
    assert content(hedgerow.load(tmp_path / "all")) == content(run(tmp_path / "whole", **keys))


def test_a_study_reuses_a_colleagues_baselines(tmp_path):
    theirs = run(tmp_path / "theirs", strategies=[{"use": "sobol", "label": "theirs"}])
    run(tmp_path / "mine", {"strategies": "random"}, strategies=["random", "sobol"])
    assert merge(Store(tmp_path / "mine"), [Store(theirs.store)]) == 2
    assert merge(Store(tmp_path / "mine"), [Store(theirs.store)]) == 0
    runs = run(tmp_path / "mine", strategies=["random", "sobol"]).runs
    assert runs[runs.strategy == "sobol"].cpu_seconds.tolist() == theirs.runs.cpu_seconds.tolist()


def test_merging_completes_a_partial_run_and_refuses_a_conflict(tmp_path):
    expected, whole, other = content(run(tmp_path / "a")), Store(tmp_path / "a"), Store(tmp_path / "b")
    run(other.name)
    rows = log_rows(other)
    rewrite_log(other, [rows[:11]])
    merge(other, [whole])
    assert content(hedgerow.load(other.name)) == expected

    wrong = pc.if_else(pc.is_valid(rows["f"]), rows["relative_noise"], rows["f"])
    rewrite_log(other, [rows.set_column(rows.column_names.index("f"), rows.field("f"), wrong)])
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="disagree on 2"):
        merge(whole, [other])
    assert snapshot(tmp_path) == before


def test_a_folder_whose_log_is_someone_elses_is_refused(tmp_path):
    (tmp_path / "log").mkdir()
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "log" / "monday.parquet")
    (tmp_path / "study.json").write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="not a store"):
        run(tmp_path)
    assert snapshot(tmp_path) == before


def test_damage_never_shrinks_an_intact_table(tmp_path):
    expected, store = content(run(tmp_path, seeds=3)), Store(tmp_path)
    [path] = store.log.sizes()
    store.files.write(path, store.files.read(path)[:-50])
    assert content(hedgerow.load(tmp_path)) == expected
    assert content(run(tmp_path, {"seeds": [0]}, seeds=3)) == expected
    assert len(pd.read_parquet(tmp_path / "evaluations")) == 36
