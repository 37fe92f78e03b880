"""Tables as people keep them give the tidy table, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from hedgerow import InputError, read_sheet, sheets

CLEAN = "base,temp,ph\nNone,20.5,7\nNA,1250,\nKOAc,-0.125,6.5\n"
TIDY = pd.DataFrame({"base": ["None", "NA", "KOAc"], "temp": [20.5, 1250, -0.125], "ph": [7, np.nan, 6.5]})


@pytest.fixture
def read(tmp_path):
    def read(text, name="lab.csv", **asked):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_sheet(tmp_path / name, **asked or {"numbers": ["temp", "ph"], "texts": ["base"]})

    return read


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3, 4]),
        (CLEAN + ",,\n,,,\n\n  \n", [2, 3, 4]),
        (CLEAN.replace("temp,ph", "Temp , PH"), [2, 3, 4]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), [2, 3, 4]),
        (CLEAN.replace("\n", "\r"), [2, 3, 4]),
        (CLEAN.replace(",", "\t"), [2, 3, 4]),
        (CLEAN.replace(",", ", ").replace("-", "−"), [2, 3, 4]),
        (CLEAN.replace(",", ";"), [2, 3, 4]),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), [3, 4, 5]),
        ('Screening, by temp\n"on two\nlines"\n\n' + CLEAN, [6, 7, 8]),
        (CLEAN.replace("NA,", "\nBase,Temp,pH\nNA,"), [2, 5, 6]),
        ('base,temp,ph\nNone,20.5,7,\nNA,1.25e3\nKOAc,"-.125",+6.5', [2, 3, 4]),
        ('note,ph,temp,base\n"a\nb",7,20.5,None\n,nan,1250,NA\n,6.5,-0.125,KOAc\n', [2, 4, 5]),
    ],
)
def test_other_ways_to_save_the_same_table(read, text, lines):
    sheet = read(text)
    assert (sheet.index.name, sheet.index.tolist()) == ("line", lines)
    pd.testing.assert_frame_equal(sheet[list(TIDY)].reset_index(drop=True), TIDY)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1250", "n.d."), "lab.csv: line 3, column 'temp': 'n.d.' is not a number"),
        (CLEAN.replace("6.5", "#N/A"), "line 4, column 'ph': '#N/A' is a spreadsheet's error"),
        (CLEAN.replace("1250", "2024-03-01"), "line 3, column 'temp': '2024-03-01' is a date"),
        (CLEAN.replace("1250", "1:30"), "a date or a duration"),
        (CLEAN.replace("1250", "١٢"), "line 3, column 'temp'"),
        (CLEAN.replace("1250", '"1,250.0"'), "marks between its thousands"),
        (CLEAN.replace("1250", '"1,250"'), "line 3, column 'temp': '1,250' has a comma, but line 2"),
        ("base;temp;ph\na;1,250;7\n", "line 2, column 'temp': '1,250' may be a decimal or thousands"),
        ("base;temp;ph\na;1.250;7\n", "may be a decimal or thousands"),
        ("title\n" + CLEAN.replace("20.5", "20,5"), "line 3 has more cells"),
        ("title\n" + CLEAN.replace(".", ",").replace("20,5", "20"), "line 5 has more cells"),
        ("title\n" + CLEAN.replace("NA", '"NA'), "line 4 opens a quote"),
        ("base,temp,ph,temp\na,1,2,3\n", r"columns 2 \('temp'\) and 4 \('temp'\) could both be 'temp'"),
        ("base,Temp,ph,TEMP\na,1,2,3\n", "could both be 'temp'"),
        (CLEAN.replace("ph", "acid"), "the column 'ph' is missing; the columns are 'base', 'temp', 'acid'"),
        (CLEAN + "Total,1270.375,13.5\n", "line 5, column 'base': 'Total' sums up"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "CSV UTF-8"),
        ("", "no header"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_numbers_keep_every_bit(read):
    values = np.random.default_rng(0).standard_normal(2000) * 10.0 ** np.arange(-100, 100).repeat(10)
    np.testing.assert_array_equal(read("x\n" + "\n".join(map(repr, values.tolist())), numbers=["x"]).x, values)


def test_names_that_differ_in_case_alone_stay_apart(read):
    assert read("t,T\n1,2\n", numbers=["T", "t"]).to_dict("list") == {"t": [1], "T": [2]}
    with pytest.raises(InputError, match="'t' is missing"):
        read("T,x\n1,2\n", numbers=["T", "t"])


def test_optional_other_and_undecided_columns(read):
    sheet = read("id;Base;temp\n007;3a;1,5\n008;b;2\n", numbers=["ph"], either=["base", "temp"], optional=["ph"])
    assert sheet.to_dict("list") == {"id": ["007", "008"], "base": ["3a", "b"], "temp": [1.5, 2]}
    with pytest.raises(InputError, match="line 4, column 'temp'"):
        read("temp\n1\n2\nrt\n", either=["temp"])
    assert read("temp,base\n", numbers=["temp"], either=["base"]).shape == (0, 2)


def test_a_frame_keeps_its_index_and_is_left_alone():
    frame = pd.DataFrame({"Temp": ["1.5", 2, None, None], "lot": [3, 4, np.nan, np.nan], "n": [1, 2, 3, None]})
    frame.index, before = ["a", "a", "b", "c"], frame.to_dict("list")
    sheet = read_sheet(frame, ["temp"], ["lot"])
    assert sheet.index.tolist() == ["a", "a", "b"]
    np.testing.assert_array_equal(sheet.temp, [1.5, 2, np.nan])
    assert sheet.lot.fillna("blank").tolist() == ["3", "4", "blank"]
    assert str(frame.to_dict("list")) == str(before)


@pytest.mark.parametrize("column", [pd.to_datetime([None, "2024-03-01"]), pd.to_timedelta([None, "90min"])])
def test_dates_and_durations_in_a_frame(column):
    with pytest.raises(InputError, match=r"^row 1, column 'time': .* is a date or a duration"):
        read_sheet(pd.DataFrame({"time": column}), ["time"])


def test_a_header_that_pandas_found_twice():
    with pytest.raises(InputError, match="could both be 'yield'"):
        read_sheet(pd.DataFrame({"yield": [1], "yield.1": [2]}), ["yield"])


def test_parquet_and_other_files(read, tmp_path):
    sheet = read(TIDY.astype({"base": "category"}).to_parquet(), "lab.parquet")
    pd.testing.assert_frame_equal(sheet, TIDY.set_axis(pd.RangeIndex(1, 4, name="row")))
    for name, message in [("lab.parquet", "cannot read"), ("lab.xlsx", "save the sheet as CSV")]:
        with pytest.raises(InputError, match=message):
            read(CLEAN, name)
    with pytest.raises(InputError, match=r"absent\.csv: cannot read the file: No such file"):
        read_sheet(tmp_path / "absent.csv", ["x"])


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 8)
    for content, name in [(CLEAN, "lab.csv"), (TIDY.to_parquet(), "lab.parquet")]:
        with pytest.raises(InputError, match="the limit is 8"):
            read(content, name)
