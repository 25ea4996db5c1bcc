"""A recording as people save it reads as a clean one does, or gets a message with its place."""

import datetime
import gzip
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

import regret_milp as rm
from regret_milp.files import disk
from regret_milp.files.readers import READERS, TEXT, reader_of
from regret_milp.files.recordings import read_files
from regret_milp.files.table import ReadOptions
from regret_milp.files.text import body

VALUES = (np.random.default_rng(0).normal(size=(30, 3)) * [1, 1000, 30]).round(2)
FRAME = pd.DataFrame(VALUES, columns=["a", "b", "c"])
ROWS = [",".join(f"{value:.2f}" for value in row) for row in VALUES]
BARE = "\n".join(ROWS) + "\n"
CLEAN = "a,b,c\n" + BARE


def with_row(line, text=CLEAN, row=11):
    lines = text.split("\n")
    return "\n".join([*lines[: row - 1], line, *lines[row - 1 :]])


def grouped(separator, swaps):
    rows = [separator.join(f"{v:,.2f}".translate(str.maketrans(swaps)) for v in r) for r in VALUES]
    return "\n".join([separator.join("abc"), *rows])


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return rm.read_recording(tmp_path / "data.csv", **options)

    return read_text


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": FRAME.to_string(index=False),
    "tabs and spaces": CLEAN.replace(",-", "\t-").replace(",", "  "),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "comma and space": CLEAN.replace(",", ", "),
    "spaces around commas": CLEAN.replace(",", " , "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands commas": grouped("\t", {}),
    "thousands points": grouped(";", {",": ".", ".": ","}),
    "thousands spaces": grouped(";", {",": "\xa0", ".": ","}),
    "minus signs": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": ("Température (°C)\n" + CLEAN).encode("cp1252"),
    "dollars": FRAME.map(lambda v: f"{'-' * (v < 0)}${abs(v):,.2f}").to_csv(index=False),
    "accounts": FRAME.map(lambda v: f"(${-v})" if v < 0 else f"${v}").to_csv(index=False),
    "euros": re.sub(r"(,\d\d)", r"\1 €", EUROPEAN),
    "debits": re.sub(r"-([\d.]+)", r"(\1)", CLEAN),
    "dashes for units": with_row("-,-,-", row=2),
    "percent": FRAME.map("{}%".format).to_csv(index=False),
    "a footer": CLEAN + "\nCopyright 2024 nobody\nAll rights, such as they are, reserved\n",
    "names and units in comments": "#a b c\n#m/s hPa degC\n" + BARE.replace(",", " "),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the data": "a,b,c\n" + BARE.replace("\n", ",\n"),
    "one trailing separator": CLEAN.replace(ROWS[4], ROWS[4] + ",,"),
    "leading separators": "," + CLEAN.replace("\n", "\n,"),
    "comments": "# made, by, hand\n% 1,2,3\n" + with_row('# a 5" pause, 1, 2') + "// end",
    "long comments": "# setting = 1\n" * 500 + CLEAN,
    "a row commented out": with_row("#1.0,2.0,3.0"),
    "a comment after a row": CLEAN.replace(ROWS[3], ROWS[3] + "  # odd, this"),
    "names in a comment": "# a b c\n" + BARE.replace(",", " "),
    "title": "Session 4\n\n" + CLEAN,
    "title with as many words": "My three signals\n" + CLEAN.replace(",", " "),
    "title with as many commas": "Rat 3, left side, awake\n" + CLEAN,
    "spreadsheet title": "Session 4,,\n,,\nRate,250,\n" + CLEAN,
    "notes": "Rate,250\nExported,2024-01-31\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "units": with_row("mV,(ml),°C", row=2),
    "group names": "left,left,right\n" + CLEAN,
    "empty rows": "\n\n" + with_row("\n,,\n  ") + ",,\n\n",
    "totals": CLEAN + "Total,1.5,2.5\nMean,0.1,0.2\n",
    "totals set apart": CLEAN + "Sum,1.5,2.5\n\nMean,0.1,0.2\n",
    "pandas' index": FRAME.set_axis(range(60, 0, -2)).to_csv(),
    "R's row names": '"a" "b" "c"\n'
    + "".join(f'"{k}" {row.replace(",", " ")}\n' for k, row in enumerate(ROWS, 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_file_changes_nothing(read, form):
    pd.testing.assert_frame_equal(read(FORMS[form]), FRAME, check_column_type=False)


@pytest.mark.parametrize(
    "form", ["clean", "Windows", "old Mac", "byte-order mark", "UTF-16", "comments"]
)
def test_large_files_are_read_alike_whole_or_in_pieces(read, monkeypatch, form):
    monkeypatch.setattr(body, "PIECE", 50)
    np.testing.assert_allclose(read(FORMS[form]), VALUES)


@pytest.mark.parametrize(
    "text", [BARE, BARE.replace(",", " "), "Session 4\n" + BARE, "% Three signals.\n" + BARE]
)
def test_without_a_header_no_row_is_lost_and_columns_are_numbered(read, text):
    pd.testing.assert_frame_equal(read(text), pd.DataFrame(VALUES), check_column_type=False)


@pytest.mark.parametrize(
    ("first", "is_header"),
    [("0,1,2", True), ("1,2,3", True), ("101,205,317", True), ("0,0,0", False), ("1,2,3.5", False)],
)
def test_a_first_row_of_numbers_is_a_header_only_if_it_is_unlike_the_data(read, first, is_header):
    assert len(read(f"{first}\n{BARE}")) == 31 - is_header
    assert len(read(f"{first}\n{BARE}", header=not is_header)) == 30 + is_header


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("symbols", [[0, 1], [-1, 1], ["on", "off"], ["None", "mean", "high"]])
def test_symbols_keep_all_their_rows(read, symbols, header):
    frame = pd.DataFrame(np.random.default_rng(1).choice(symbols, (40, 4)))
    assert read(frame.to_csv(index=False, header=header)).values.tolist() == frame.values.tolist()


@pytest.mark.parametrize("cell", ["", "NaN", "NA", "n/a", "#N/A", "#DIV/0!", "null", "-", "?"])
@pytest.mark.parametrize("row", [2, 11])
def test_a_missing_value_leaves_a_gap(read, cell, row):
    expected = np.insert(VALUES, row - 2, [np.nan, 1.5, 2.5], axis=0)
    np.testing.assert_allclose(read(with_row(f"{cell},1.5,2.5", row=row)), expected)


def test_a_row_of_nan_is_a_gap_and_bare_separators_are_reported(read, tmp_path):
    assert read(with_row("NaN,NaN,NaN")).iloc[9].isna().all()
    read(with_row(",,"))
    assert "1 empty row" in read_files([tmp_path / "data.csv"], ReadOptions()).notices[0]


def test_decimal_commas_are_found_after_many_whole_numbers(read):
    assert read("a;b\n" + "7;9\n" * 300 + "1,25;3\n")["a"].iloc[-1] == 1.25


def test_a_comma_that_could_be_either_mark_is_not_guessed(read):
    text = "a\tb\n" + "1,234\t5\n" * 5
    with pytest.raises(ValueError, match=r"'1,234' may set off decimals or thousands.*--decimal"):
        read(text)
    assert read(text, decimal=",")["a"][0] == 1.234
    assert read(text, decimal=".")["a"][0] == 1234


def test_a_point_is_not_guessed_where_it_looks_like_european_thousands(read):
    text = "a;b\n950;5\n1.200;6\n"
    with pytest.raises(ValueError, match=r"'1\.200' may set off decimals or thousands"):
        read(text)
    assert read(text, decimal=",")["a"].tolist() == [950, 1200]
    assert read(text.replace("950", "9.500"))["a"].tolist() == [9.5, 1.2]


def test_a_parquet_index_is_kept_only_if_it_repeats(tmp_path):
    index = pd.MultiIndex.from_product([[1, 2], range(15)], names=["trial", None])
    for frame, names in ((FRAME.set_axis(index), ["trial"]), (FRAME.rename_axis("id"), [])):
        frame.to_parquet(tmp_path / "data.parquet")
        assert list(rm.read_recording(tmp_path / "data.parquet")) == [*names, "a", "b", "c"]


def test_text_in_the_first_row_of_data_does_not_make_it_the_header(read):
    frame = read(with_row("x,y,1.5", row=2))
    assert (list(frame), frame["a"][0], len(frame)) == (["a", "b", "c"], "x", 31)


def test_prices_saved_with_names_in_two_levels_keep_the_lower_one(read):
    names = pd.MultiIndex.from_product([["Close"], list("abc")], names=["Price", "Ticker"])
    frame = read(
        pd.DataFrame(VALUES, pd.date_range("2024", periods=30, name="Date"), names).to_csv()
    )
    np.testing.assert_array_equal(frame[["a", "b", "c"]], VALUES)


def test_names_in_two_levels_are_joined_where_one_would_repeat(read):
    names = pd.MultiIndex.from_product(
        [["Close", "Volume"], list("abc")], names=["Price", "Ticker"]
    )
    frame = pd.DataFrame(
        np.c_[VALUES, VALUES], pd.date_range("2024", periods=30, name="Date"), names
    )
    assert list(read(frame.to_csv())) == ["Date", *map(" ".join, names)]
    merged = frame.to_csv().replace("Close,Close,Close,Volume,Volume,Volume", "Close,,,Volume,,")
    assert list(read(merged)) == ["Date", *map(" ".join, names)]


def test_a_word_for_no_value_is_named_and_then_read(tmp_path):
    cells = pd.DataFrame(
        np.random.default_rng(0).normal(size=(200, 3)).round(2), columns=list("abc")
    )
    lost = (cells.abs() > 2) | (cells.index.to_numpy()[:, None] == [0, 0, 1])
    cells.astype(object).mask(lost, "MM").to_csv(
        path := tmp_path / "buoy.txt", sep=" ", index=False
    )
    with pytest.raises(ValueError, match=r"buoy\.txt: .*'MM' in row \d+.*--missing MM"):
        rm.fit(path)
    found, expected = (rm.fit(data, missing="MM", order=1) for data in (path, cells.mask(lost)))
    np.testing.assert_array_equal(found.intervals.plugin, expected.intervals.plugin)


def test_a_header_cell_may_hold_a_line_break_or_a_comment_mark(read):
    assert list(read('"a\n(mV)",b #2,%c\n' + BARE)) == ["a\n(mV)", "b #2", "%c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_row("1,2"), "row 11 has 2 values, but the table has 3"),
        (with_row("1 2", FORMS["spaces"]), "row 11 has 2 values"),
        (with_row("1,2,3,4"), "row 11 has 4 values"),
        (with_row("1,2,3,4", row=2), "row 2 has 4 values"),
        ("1.5,2.5\n" + BARE, "row 1 has 2 values"),
        (with_row('1,"2,3'), "row 11 opens a quote"),
        (EUROPEAN.replace(";", ","), "row 1 has 3 names, but the rows below have 6"),
        ("a,b,c,d\n" + BARE, "row 1 has 4 names"),
        (3 * ("1.5," * 10_001 + "1\n"), "10,002 columns.*transposed"),
        ("", "holds no table"),
        ("a,b,c\n", "no rows of data"),
        (CLEAN.encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (b"0       X" + 200 * b" " + (1000 * VALUES).astype("<i2").tobytes(), "a binary file"),
        (f"{CLEAN}\nYearly\n{CLEAN}", "a second table begins in row 33"),
        (f"{CLEAN}\nd,e\n1,2\n3,4\n", "a second table begins in row 33"),
        (CLEAN + CLEAN, "a second table begins in row 32"),
    ],
    ids=range(16),
)
def test_a_faulty_table_is_refused_with_its_file_and_row(read, text, message):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{message}"):
        read(text)


def test_text_past_the_size_limit_is_refused_even_if_compressed(read, tmp_path, monkeypatch):
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    np.testing.assert_allclose(rm.read_recording(tmp_path / "data.csv.gz"), VALUES)
    monkeypatch.setattr(disk, "LARGEST_TEXT", len(CLEAN) - 1)
    for attempt in (lambda: read(CLEAN), lambda: rm.read_recording(tmp_path / "data.csv.gz")):
        with pytest.raises(ValueError, match="text is read up to"):
            attempt()


def test_columns_are_chosen_by_name_or_number(read):
    assert list(read(CLEAN, columns="c,a")) == ["c", "a"]
    assert list(read(CLEAN, drop=["B"])) == ["a", "c"]
    assert list(read(BARE, drop="1")) == [0, 2]
    assert list(read('"x, left",b,c\n' + BARE, drop="x, left")) == ["b", "c"]
    with pytest.raises(ValueError, match=r"data\.csv: there is no column 'd'; the columns are 'a'"):
        read(CLEAN, drop="a,d")


WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": FRAME.to_parquet,
    "npy": lambda path: np.save(path, VALUES),
    "npz": lambda path: np.savez(path, x=VALUES, rate=250),
    "mat": lambda path: scipy.io.savemat(path, {"eeg": {"x": VALUES, "rate": 250, "who": "me"}}),
    "columns.mat": lambda path: scipy.io.savemat(path, {k: FRAME[k].to_numpy() for k in FRAME}),
}


def test_every_format_has_a_sample():
    assert {reader_of(f"data.{ending}") for ending in WRITERS} | {TEXT} == set(READERS)


@pytest.mark.parametrize("ending", WRITERS)
def test_other_formats_are_read_and_a_cut_file_gets_a_message(tmp_path, ending):
    WRITERS[ending](path := tmp_path / f"data.{ending}")
    np.testing.assert_array_equal(rm.read_recording(path), VALUES)
    whole = path.read_bytes()
    for broken in (whole[: len(whole) // 2], b"", b"a,b\n1,2\n" * 30):
        path.write_bytes(broken)
        with pytest.raises(ValueError, match=rf"data\.{ending}: "):
            rm.read_recording(path)


def test_among_several_sheets_or_variables_the_user_chooses(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, sign in (("before", 1), ("after", -1)):
            (sign * FRAME).to_excel(book, sheet_name=name, index=False)
    scipy.io.savemat(tmp_path / "book.mat", {"before": VALUES, "after": -VALUES})
    for name in ("book.xlsx", "book.mat"):
        with pytest.raises(ValueError, match="choose one of 'before', 'after' with --"):
            rm.read_recording(tmp_path / name)
        np.testing.assert_array_equal(rm.read_recording(tmp_path / name, sheet="after"), -VALUES)


def test_trials_come_from_a_third_axis_or_a_cell_array(tmp_path):
    np.save(tmp_path / "trials.npy", np.stack([VALUES, -VALUES]))
    cells = np.array([VALUES[:20], -VALUES], dtype=object)
    scipy.io.savemat(tmp_path / "trials.mat", {"trial": cells})
    for name in ("trials.npy", "trials.mat"):
        _, second = rm.read_recording(tmp_path / name)
        np.testing.assert_array_equal(second, -VALUES)
    np.save(tmp_path / "trials.npy", np.stack([VALUES, -VALUES], axis=2))
    with pytest.raises(ValueError, match="axes must be trial, time and signal"):
        rm.read_recording(tmp_path / "trials.npy")


def test_an_arrays_axes_can_be_named(tmp_path):
    scipy.io.savemat(tmp_path / "eeg.mat", {"data": np.stack([VALUES.T, -VALUES.T], axis=2)})
    _, second = rm.read_recording(tmp_path / "eeg.mat", axes="signal,time,trial")
    np.testing.assert_array_equal(second, -VALUES)


def test_matlabs_cells_are_numbered_down_the_columns(tmp_path):
    cells = np.empty((2, 2), object)
    for number in range(4):
        cells[number % 2, number // 2] = np.arange(2 + number, dtype=float)
    scipy.io.savemat(tmp_path / "spikes.mat", {"units": cells})
    spikes = read_files([tmp_path / "spikes.mat"], ReadOptions(spikes=True)).data
    assert spikes["unit"].value_counts().to_dict() == {1: 2, 2: 3, 3: 4, 4: 5}


def test_kilosorts_two_files_make_one_table(tmp_path):
    times, units = np.arange(6, dtype=np.uint64), np.arange(6, dtype=np.int32) % 2
    paths = [tmp_path / "spike_times.npy", tmp_path / "spike_clusters.npy"]
    np.save(paths[0], times[:, None])
    np.save(paths[1], units)
    np.testing.assert_array_equal(read_files(paths, ReadOptions()).data, np.c_[times, units])
    with pytest.raises(ValueError, match=r"give spike_clusters\.npy too"):
        rm.fit(paths[0], bin_width=1)


def test_a_workbooks_errors_are_gaps_and_its_hidden_sheets_no_rivals(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", *FRAME])
    for hour, row in enumerate(VALUES.tolist()):
        errors = ["#N/A", "#DIV/0!", "#N/A"]
        book.active.append([datetime.timedelta(hours=hour), *(errors if hour == 5 else row)])
    hidden = book.copy_worksheet(book.active)
    hidden.sheet_state = "veryHidden"
    book.save(tmp_path / "book.xlsx")
    frame = rm.read_recording(tmp_path / "book.xlsx")
    np.testing.assert_array_equal(frame[list("abc")], FRAME.drop(index=5).reindex(FRAME.index))
    assert rm.fit(frame[::-1], order=1).intervals.rows == 27


def test_a_workbooks_time_of_day_may_run_past_midnight(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", *FRAME])
    for hour, row in enumerate(VALUES.tolist()):
        book.active.append([hour / 24, *row])
        book.active.cell(hour + 2, 1).number_format = "h:mm:ss"
    book.save(tmp_path / "book.xlsx")
    intervals = rm.fit(tmp_path / "book.xlsx", order=1).intervals
    assert (intervals.rows, intervals.tick) == (29, (1, "h"))


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "data.npy", VALUES.astype(object))
    with pytest.raises(ValueError, match="Python objects are not read"):
        rm.read_recording(tmp_path / "data.npy")
