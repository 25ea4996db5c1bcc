"""However a table keeps its time and its trials, it reads as its clean twin does."""

import numpy as np
import pandas as pd
import pytest

from estimators import Layout
from estimators.data.reading import read

ROWS = 600
RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("1998-11-03", periods=ROWS)
HOURS = pd.date_range("2021-12-20 22:00", periods=ROWS, freq="h")
SECONDS = pd.date_range("2021-03-04 10:00", periods=ROWS, freq="250ms")
MONTHS = pd.date_range("1961-01-01", periods=ROWS, freq="MS")
WORKDAYS = pd.bdate_range("2020-01-01", periods=ROWS)
COUNT = np.arange(ROWS)
KEPT = (RANDOM.random(ROWS) < 0.6) | np.isin(COUNT, [0, ROWS - 1])
SHUFFLED = RANDOM.permutation(ROWS)


def signals(rows=ROWS, seed=1):
    values = np.random.default_rng(seed).normal(size=(rows, 3))
    values[1:] += 0.6 * values[:-1]
    values[1:, 1:] += 0.8 * values[:-1, :-1]
    return pd.DataFrame(values.round(3), columns=list("abc"))


BASE = signals()


def timed(table=BASE, **clock):
    return pd.concat([pd.DataFrame(clock), table], axis=1)


def recording(data, in_time=True, **layout):
    if isinstance(data, pd.DataFrame) and data.index.name is None and data.index.dtype.kind == "i":
        data = data.reset_index(drop=True)
    return read(data, Layout(**layout), in_time=in_time)


def assert_twins(data, twin, **options):
    found, expected = recording(data, **options), recording(twin)
    assert len(found.labels) == len(expected.labels), found.notices
    np.testing.assert_array_equal(found.values, expected.values, str(found.notices))
    np.testing.assert_array_equal(found.starts, expected.starts, str(found.notices))
    return found


def parts(stamps, **names):
    return {name: getattr(stamps, part) for name, part in names.items()}


def unix(stamps, unit):
    return stamps.as_unit(unit).astype("int64")


SPELLINGS = (
    "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y/%m/%d", "%d-%b-%y",
    "%b %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y.%m.%d",
)  # fmt: skip
STAMPS = (
    "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%a %b %d %H:%M:%S %Y",
    "%Y-%m-%d %H:%M:%S UTC",
)  # fmt: skip
CLOCKS = {
    **{spelling: {"when": DAYS.strftime(spelling)} for spelling in SPELLINGS},
    **{spelling: {"when": HOURS.strftime(spelling)} for spelling in STAMPS},
    **{s: {"when": MONTHS.strftime(s)} for s in ("%Y-%m", "%b %Y", "%b-%y", "%d/%m/%Y ", "%YM%m")},
    **{s: {"x": t.strftime(s).astype(int)} for s, t in (("%Y%m%d", DAYS), ("%Y%m", MONTHS))},
    "packed hours": {"x": HOURS.strftime("%Y%m%d%H").astype(int)},
    "year.month": {"Date": MONTHS.strftime("%Y.%m").astype(float)},
    "datetimes": {"x": DAYS},
    "date objects": {"x": DAYS.date},
    "periods": {"x": MONTHS.to_period("M")},
    "quarters": {"x": pd.period_range("1850", periods=ROWS, freq="Q").astype(str)},
    "weeks": {"x": pd.date_range("2005-01-03", periods=ROWS, freq="7D").strftime("%G-W%V")},
    "month ends": {"x": pd.date_range("1961-01-31", periods=ROWS, freq="ME")},
    "working days": {"Date": WORKDAYS.strftime("%Y-%m-%d")},
    "working days in London": {"Date": WORKDAYS.tz_localize("Europe/London").astype(str)},
    "working days as serials": {"Date": unix(WORKDAYS, "s") // 86_400 + 25_569},
    "summer time": {"x": pd.date_range("2021-10-20", periods=ROWS, freq="h", tz="CET").astype(str)},
    "fractions of a second": {"x": SECONDS.strftime("%d.%m.%Y %H:%M:%S.%f")},
    "time of day": {"x": SECONDS.strftime("%H:%M:%S.%f")},
    "long durations": {"x": [f"{k // 6}:{k % 6}0:00" for k in COUNT]},
    "timedeltas": {"x": pd.to_timedelta(COUNT, "h")},
    "timedeltas as text": {"x": pd.to_timedelta(COUNT * 10, "min").astype(str)},
    "date and time": {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")},
    "date and hour": {"dteday": HOURS.strftime("%Y-%m-%d"), "mnth": HOURS.month, "hr": HOURS.hour},
    "date and HHMM": {"date": HOURS.strftime("%Y%m%d").astype(int), "time": 100 * HOURS.hour},
    "calendar": parts(HOURS, Year="year", Month="month", Day="day", Hour="hour"),
    "day first": parts(DAYS, day="day", month="month", year="year"),
    "short years": {"Yr": DAYS.year % 100} | parts(DAYS, Mo="month", Dy="day"),
    "day of year": parts(DAYS, year="year", doy="day_of_year"),
    "month names": {"Year": MONTHS.year, "Month": MONTHS.strftime("%b")},
    "seconds": {"Time (s)": COUNT / 4},
    "from before the stimulus": {"time_ms": 4 * COUNT - 200},
    "unix seconds": {"timestamp": unix(HOURS, "s")},
    "unix nanoseconds": {"ts": unix(SECONDS, "ns")},
    "jitter": {"t": COUNT * 0.1 + RANDOM.uniform(-0.02, 0.02, ROWS)},
    "300 Hz in ms": {"time": (COUNT / 300).round(3)},
    "frames": {"Frame": COUNT + 1},
    "decimal years": {"year": (1958 + COUNT / 12).round(3)},
}


@pytest.mark.parametrize("name", CLOCKS)
def test_any_clock_orders_the_rows_and_shows_their_gaps(name):
    table = timed(**CLOCKS[name])
    for rows in (COUNT, COUNT[::-1], SHUFFLED, COUNT.repeat(2), np.r_[300:ROWS, :350]):
        if name != "%b-%y" or rows is not SHUFFLED:
            assert assert_twins(table.iloc[rows], BASE).labels == tuple("abc")
    holes = BASE[KEPT].reindex(COUNT)
    for absent in (table[KEPT], table[KEPT][::-1]):
        np.testing.assert_array_equal(assert_twins(absent, holes).steps, COUNT[KEPT])


@pytest.mark.parametrize(
    "clock",
    [
        {"time": (COUNT / 60).round(2)},
        {"time": COUNT // 10},
        {"Date": HOURS.strftime("%d/%m/%Y")},
        {"x": HOURS.strftime("%H:%M")},
        {"hour": HOURS.hour},
        {"month": MONTHS.month},
        {"Sample Index": COUNT % 256},
        parts(HOURS, month="month", day="day", hour="hour"),
        {"t": COUNT + RANDOM.uniform(-0.3, 0.3, ROWS)},
        {"time": RANDOM.exponential(size=ROWS).cumsum()},
        {"stamp": 1_700_000_000_000 + COUNT * 4 // 7 * 7},
        {"counter": COUNT},
        {"packets": 5000 + COUNT * 4 // 7 * 7 + RANDOM.integers(2, size=ROWS).cumsum() // 3},
        {"year": 1900 + COUNT // 12, "x": COUNT % 12 + 1},
        {"date": pd.date_range("2020", periods=ROWS, freq="30min").date, "x": COUNT % 48 + 1},
    ],
    ids=lambda clock: ",".join(clock),
)
def test_a_coarse_or_rough_clock_gives_the_direction_and_no_gaps(clock):
    assert_twins(timed(**clock), BASE)
    assert_twins(timed(**clock)[::-1], BASE)


def test_columns_without_names_are_read_by_their_steps():
    for clock in ({"t": COUNT / 4}, parts(DAYS, y="year", m="month", d="day")):
        table = timed(**clock)
        table.columns = range(table.shape[1])
        assert_twins(table[::-1], BASE)
        assert_twins(table[KEPT], BASE[KEPT].reindex(COUNT))


def test_only_weekends_are_no_gaps():
    holiday = timed(date=WORKDAYS).drop(index=100)
    assert recording(holiday).starts.tolist() == [0, 100]
    assert recording(holiday).tick == (1, "working day")
    some_saturday = timed(date=WORKDAYS.insert(3, WORKDAYS[2] + pd.Timedelta(days=1))[:-1])
    assert len(recording(some_saturday).starts) > ROWS / 5 - 2
    hours = pd.date_range("2020-01-06", periods=4 * ROWS, freq="h")
    hours = hours[hours.day_of_week < 5]
    assert_twins(timed(date=hours[:ROWS]), BASE)
    by_day = hours[(hours.hour >= 9) & (hours.hour < 19)][:ROWS]
    assert_twins(timed(date=by_day), list(BASE.to_numpy().reshape(-1, 10, 3)))


def test_the_index_is_a_key():
    for index in (DAYS, pd.Index(COUNT / 4, name="time"), DAYS.strftime("%d/%m/%Y")):
        assert_twins(BASE.set_axis(index).iloc[SHUFFLED], BASE)
    assert len(read(BASE[KEPT], Layout(), in_time=True).starts) > 100
    turned = read(BASE[::-1], Layout(), in_time=True)  # which its owner did on purpose
    np.testing.assert_array_equal(turned.values, BASE[::-1].T)


def test_a_column_that_is_left_out_is_still_the_clock():
    newest_first = timed(date=DAYS)[::-1]
    assert_twins(newest_first, BASE, drop="date")
    assert_twins(newest_first, BASE, columns="a,b,c")
    assert_twins(newest_first, BASE[::-1], time=False)


def test_rows_that_share_a_time_by_mishap_are_a_gap():
    local = pd.date_range("2021-10-20", periods=ROWS, freq="h", tz="CET").tz_localize(None)
    found = recording(timed(time=local)[::-1])
    np.testing.assert_array_equal(found.values, BASE[~local.duplicated(keep=False)].T)
    assert len(found.starts) == 2


TRIALS = list(BASE.to_numpy().reshape(-1, 12, 3))
FIRM, YEAR = COUNT // 12, 2000 + COUNT % 12
BY_TIME = np.lexsort((FIRM, YEAR))
PANELS = {
    "numbers": {"firm": 100 + FIRM, "year": YEAR},
    "an unknown name": {"gvkey": 1000 + 7 * FIRM, "fyear": YEAR},
    "words": {"x": [f"F{k}" for k in FIRM], "date": MONTHS[COUNT % 12].strftime("%Y-%m-%d")},
    "a name and a number": {"id": FIRM, "name": [f"F{k}" for k in FIRM], "wave": YEAR - 1999},
    "two keys": {"area": FIRM // 5, "kind": FIRM % 5, "year": YEAR},
    "subjects and trials": {"Subject": FIRM // 5, "Trial": FIRM % 5, "t": COUNT % 12 / 10},
    "a fixed trait": {"patient_id": FIRM, "age": 30 + FIRM * 7 % 31, "day": COUNT % 12},
}


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_is_trials_in_any_order(name):
    table = timed(**PANELS[name])
    for rows in (COUNT, BY_TIME, COUNT[::-1], BY_TIME[::-1], SHUFFLED, COUNT.repeat(2)):
        assert_twins(table.iloc[rows], TRIALS)
    assert_twins(table.set_index(list(PANELS[name])).iloc[SHUFFLED], TRIALS)
    holes = list(BASE[KEPT].reindex(COUNT).to_numpy().reshape(-1, 12, 3))
    assert_twins(table[KEPT], holes)
    if name != "a fixed trait":
        assert recording(table.iloc[BY_TIME], in_time=False).labels == tuple("abc")


@pytest.mark.parametrize(
    "clock",
    [
        {"Time": COUNT % 12 * 50.0},
        {"time": COUNT % 12},
        {"x": COUNT % 12 / 4},
        {"t": COUNT % 12 + RANDOM.uniform(-0.1, 0.1, ROWS)},
        {"date": DAYS[COUNT % 12]},
        {"x": SECONDS[COUNT % 12].strftime("%H:%M:%S.%f")},
        {"date": DAYS[FIRM], "seconds": COUNT % 12 * 0.5},
    ],
    ids=range(7),
)
def test_a_clock_that_starts_again_starts_a_trial(clock):
    assert_twins(timed(**clock), TRIALS)
    assert_twins(timed(**clock)[::-1], TRIALS)


def test_of_two_counters_with_unknown_names_the_signals_show_which_is_time():
    table = timed(pair=FIRM + 1, go=COUNT % 12 + 2)
    for rows in (COUNT, BY_TIME):
        assert_twins(table.iloc[rows], TRIALS)


def test_a_firm_marks_trials_without_a_clock():
    for marks in ({"firm": FIRM}, {"x": [f"F{k}" for k in FIRM]}):
        assert_twins(timed(**marks), TRIALS)
    assert_twins(timed(patient_id=FIRM).iloc[BY_TIME], TRIALS)
    assert_twins(timed(subject=FIRM, trial=COUNT % 12 + 1), TRIALS)


def long_table(name="sensor", **clock):
    return timed(**clock).melt(list(clock), var_name=name)


@pytest.mark.parametrize("name", ["sensor", "x", "station"])
@pytest.mark.parametrize("clock", [{"time": COUNT}, {"when": DAYS.strftime("%d/%m/%Y")}], ids=str)
def test_a_long_table_is_pivoted(name, clock):
    table = long_table(name, **clock)
    by_time = table.iloc[np.arange(3 * ROWS).reshape(3, -1).T.ravel()]
    numbered = by_time.assign(**{name: by_time[name].map({"a": 17, "b": 4, "c": 23})})
    with_units = table.assign(unit=table[name].map({"a": "V", "b": "V", "c": "K"}))
    for data in (table, by_time, with_units):
        assert assert_twins(data, BASE).labels == tuple("abc")
    assert assert_twins(numbered, BASE).labels == (17, 4, 23)
    assert_twins(table[::-1], BASE, columns="a,b,c")
    assert_twins(table.drop(index=ROWS + 5), BASE.assign(b=BASE.b.mask(COUNT == 5)))


def test_a_long_table_may_have_trials_no_clock_or_more_columns():
    assert_twins(long_table(subject=FIRM, time=COUNT % 12), TRIALS)
    assert_twins(long_table(firm=FIRM, year=YEAR), TRIALS)
    assert_twins(BASE.melt(), BASE, long=("variable", "value"))
    checked = long_table(time=COUNT).assign(quality=RANDOM.integers(3, size=3 * ROWS))
    with pytest.raises(ValueError, match="--long sensor,value"):
        recording(checked)
    assert_twins(checked, BASE[["a", "c"]], long="sensor,value", drop="b")
    staggered = long_table(time=COUNT).assign(sensor=np.arange(3).repeat(ROWS))
    staggered = staggered.assign(time=staggered.time + staggered.sensor / 3).sort_values("time")
    with pytest.raises(ValueError, match=r"--long|same times"):
        recording(staggered)


@pytest.mark.parametrize(
    "column",
    [
        {"PatientID": SHUFFLED * 977 + 15_000_000},
        {"id": COUNT},
        {"name": [f"S{k}" for k in SHUFFLED]},
        {"Day_of_week": np.sort(RANDOM.choice(800, ROWS, replace=False)) % 7 + 1},
        {"d": DAYS.strftime("%a")},
        {"d1": 0, "d2": "x", "d3": np.nan, "d4": np.where(COUNT % 50, None, "checked")},
        {"Unnamed: 0": COUNT + 1},
        {"uptime": 1_700_000_000_000 + 4 * COUNT},
    ],
    ids=lambda column: ",".join(column),
)
@pytest.mark.parametrize("in_time", [True, False])
def test_what_is_no_signal_is_left_out_with_one_notice(column, in_time):
    found = assert_twins(BASE.assign(**column), BASE, in_time=in_time)
    assert len(found.notices) == 1 and all(repr(name) in found.notices[0] for name in column)


@pytest.mark.parametrize(
    "column",
    [
        {"time": RANDOM.gamma(4, size=ROWS).round(3)},
        {"reaction_time": RANDOM.integers(200, 900, ROWS)},
        {"T": (20 + 60 * np.exp(-COUNT / 100) + RANDOM.normal(0, 0.01, ROWS)).round(2)},
        {"hr": RANDOM.integers(60, 90, ROWS), "min": RANDOM.integers(30, size=ROWS)},
        {"spiked": np.where(COUNT == 7, 1e9, RANDOM.normal(size=ROWS))},
        {"adc": 2000 + RANDOM.integers(-40, 40, ROWS)},
        {"stimulus_id": RANDOM.integers(4, size=ROWS), "state": COUNT // 25 % 2},
        {"volume": RANDOM.integers(10**9, 2 * 10**9, ROWS)},
        {name: RANDOM.permutation(ROWS) for name in "uvwxyz"},
    ],
    ids=lambda column: ",".join(column),
)
@pytest.mark.parametrize("in_time", [True, False])
def test_signals_that_resemble_keys_are_kept(column, in_time):
    table = BASE.assign(**column)
    np.testing.assert_array_equal(recording(table, in_time).values, table.T)


UNEVEN = np.random.default_rng(3).exponential(size=ROWS).cumsum()
EARLY_DAYS = pd.date_range("2020", periods=2000)
EARLY_DAYS = EARLY_DAYS[EARLY_DAYS.day <= 12][:ROWS]


@pytest.mark.parametrize(
    ("table", "message", "cure", "twin"),
    [
        (timed(date=EARLY_DAYS.strftime("%d/%m/%Y")), "--dates dmy", {"dates": "dmy"}, TRIALS),
        (timed(k=COUNT).iloc[SHUFFLED], "--time k", {"time": "k"}, BASE),
        (timed(index=COUNT)[::-1], "--time index", {"time": "index"}, BASE),
        (BASE.assign(depth=90 - COUNT / 10), "--drop depth", {"drop": "depth"}, BASE),
        (timed(date=[f"day {k}" for k in COUNT]), "--no-time", {"time": False}, BASE),
        (timed(time=UNEVEN).iloc[SHUFFLED], "--time time", {"time": "time"}, BASE),
        (timed(year=YEAR).iloc[BY_TIME], "repeats a time.*--trial", None, None),
        (timed(date=DAYS.where(COUNT != 7)).iloc[SHUFFLED], "gives no time", None, None),
        (timed(date=["2021-02-30", *DAYS[1:].astype(str)]), "'2021-02-30' in row 1", None, None),
    ],
    ids=range(9),
)
def test_keys_that_settle_nothing_are_refused_with_the_option_that_does(table, message, cure, twin):
    with pytest.raises(ValueError, match=message):
        recording(table)
    if cure:
        assert_twins(table, twin, **cure)


def test_an_identifier_among_independent_rows_needs_no_known_name():
    for numbers in (np.sort(SHUFFLED * 3 + COUNT % 3), 10**7 + 977 * SHUFFLED, SHUFFLED):
        assert_twins(timed(SEQN=numbers), BASE, in_time=False)


def test_numbers_with_a_unit_are_not_taken_for_names():
    with pytest.raises(ValueError, match=r"'volume' holds numbers, but has the text '.*K'"):
        recording(BASE.assign(volume=BASE.a.abs().map("{}K".format)))


LOST = RANDOM.random((ROWS, 3)) < 0.04


@pytest.mark.parametrize("mark", [-999, -9999, -200, 9999, 999.9, -99.99, 99, 1e20, -32768])
def test_a_customary_mark_far_from_the_rest_is_a_gap(mark):
    for table in (BASE, (BASE * 3 + 20).round()):
        assert_twins(table.mask(LOST, mark), table.mask(LOST))
        assert_twins(table.mask(LOST, mark).astype("f4"), table.mask(LOST).astype("f4"))
    assert_twins(BASE.mask(LOST, mark).mask(LOST[::-1], -888), BASE.mask(LOST | LOST[::-1]))
    assert (recording(BASE.mask(LOST, mark), keep_extremes=True).values == mark).any()


def test_any_other_such_number_is_asked_about():
    pressure = BASE + 1013
    with pytest.raises(ValueError, match=r"'a' has 0 in row .*--missing 0"):
        recording(pressure.mask(LOST, 0))
    assert_twins(timed(pressure.mask(LOST, 0), t=COUNT), pressure.mask(LOST), missing=[0])
    words = BASE.astype(object).mask(LOST, "MM")
    assert_twins(words, BASE.mask(LOST), missing="MM")


def test_infinity_is_refused_unless_it_is_named_as_a_mark():
    with pytest.raises(ValueError, match=r"'a' is infinite in row \d+; .*--missing=-inf"):
        recording(BASE.mask(LOST, -np.inf))
    assert_twins(BASE.mask(LOST, -np.inf), BASE.mask(LOST), missing="-inf")


def test_dry_days_and_clipped_sensors_are_values():
    rain = np.where(BASE.a > 0.5, RANDOM.gamma(1, 8, ROWS).round(1) + 0.2, 0)
    clipped = {"wet": (80 + 15 * BASE.a).clip(0, 99.9), "low": (100 * BASE.b).clip(-200)}
    table = BASE.assign(rain=rain, code=RANDOM.choice([1, 2, 99], ROWS), **clipped)
    np.testing.assert_array_equal(recording(table).values, table.T)


def epochs(trials, times, channels):
    values = np.random.default_rng(trials).normal(size=(trials, times, channels))
    for t in range(1, times):
        values[:, t] += 0.4 * values[:, t - 1]
        values[:, t, 1:] += 0.5 * values[:, t - 1, :-1]
    return values + 2 * np.sin(np.arange(times) / 5)[:, None]


@pytest.mark.parametrize("shape", [(12, 100, 3), (40, 200, 8), (5, 300, 16), (20, 60, 32)])
def test_other_axes_are_refused_until_they_are_named(shape):
    array = epochs(*shape)
    assert recording(array).values.shape == (shape[2], shape[0] * shape[1])
    for axes in ("signal,time,trial", "trial,signal,time", "time,signal,trial"):
        turned = array.transpose([["trial", "time", "signal"].index(a) for a in axes.split(",")])
        with pytest.raises(ValueError, match="--axes"):
            recording(turned)
        assert_twins(turned, array, axes=axes)


def test_an_xarrays_dimensions_and_coordinates_are_keys():
    xr = pytest.importorskip("xarray")
    array = xr.DataArray(BASE.T, {"station": list("abc"), "time": DAYS})
    for data in (array, array[:, ::-1], array.to_dataset("station").isel(time=SHUFFLED)):
        assert assert_twins(data, BASE).labels == tuple("abc")
    trials = xr.DataArray(np.stack(TRIALS), dims=("epoch", "time", "x"))
    for data in (trials.transpose("x", "time", "epoch"), trials.to_dataset("x")):
        assert_twins(data, TRIALS)
