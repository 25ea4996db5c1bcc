"""Time the file readers against `json`, pandas, numpy and scipy on the same files.

python benchmarks/file_reading.py [--scale 0.1]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.io

import regret_milp as rm

Reader = Callable[[Path], Any]
Case = tuple[str, Path, Reader, Reader]  # a title, the file, our reader and the library's


def instance_cases(folder: Path, scale: float) -> Iterator[Case]:
    instance = rm.generate("uniform", round(500 * scale**0.5), 1)
    size = f"{len(instance.lower):,} edges"
    rm.write_instance(instance, path := folder / "instance.json")
    yield f"JSON, {size}", path, rm.read_instance, lambda path: json.loads(path.read_bytes())

    ours = partial(rm.read_instance, sense="min")
    columns = {name: getattr(instance, name) for name in ("source", "target", "lower", "upper")}
    table = pd.DataFrame(columns)
    table.to_csv(path := folder / "numbered.csv", index=False)
    yield f"CSV, {size}, numbered nodes", path, ours, pd.read_csv
    table[["source", "target"]] = "node " + table[["source", "target"]].astype(str)
    table.to_csv(path := folder / "named.csv", index=False)
    yield f"CSV, {size}, named nodes", path, ours, pd.read_csv
    table[["lower", "upper"]] *= np.pi
    table.to_csv(path := folder / "digits.csv", index=False)
    yield f"CSV, {size}, 17 digits", path, ours, pd.read_csv


def recording_cases(folder: Path, scale: float) -> Iterator[Case]:
    rows, ours = round(100_000 * scale), rm.read_recording
    values = np.random.default_rng(0).normal(size=(rows, 50)).round(5)
    frame, size = pd.DataFrame(values).add_prefix("x"), f"{rows:,} × 50"

    frame.to_csv(path := folder / "plain.csv", index=False)
    yield f"CSV, {size}", path, ours, pd.read_csv
    (frame > 0).astype(int).to_csv(path := folder / "binary.csv", index=False)
    yield f"CSV, {size}, binary", path, ours, pd.read_csv
    european: dict[str, Any] = {"sep": ";", "decimal": ","}
    frame.to_csv(path := folder / "european.csv", index=False, lineterminator="\r\n", **european)
    yield f"CSV, {size}, decimal commas", path, ours, partial(pd.read_csv, **european)
    frame.mask(frame > 3).to_csv(path := folder / "gaps.txt", sep=" ", index=False, na_rep="NaN")
    yield f"spaces, {size}, gaps", path, ours, partial(pd.read_csv, sep=r"\s+")

    narrow = pd.DataFrame(values.reshape(-1, 10)[:, :3], columns=["x", "y", "z"])
    narrow.to_csv(path := folder / "narrow.csv", index=False)
    yield f"CSV, {len(narrow):,} × 3", path, ours, pd.read_csv
    narrow.insert(0, "time", pd.date_range("2020", periods=len(narrow), freq="s"))
    narrow.to_csv(path := folder / "dated.csv", index=False)
    yield f"CSV, {len(narrow):,} × 3, and dates", path, ours, pd.read_csv
    frame.iloc[:1000, :10].to_csv(path := folder / "small.csv", index=False)
    yield "CSV, 1,000 × 10", path, ours, pd.read_csv

    frame.iloc[: rows // 10, :10].to_excel(path := folder / "book.xlsx", index=False)
    yield f"Excel, {rows // 10:,} × 10", path, ours, partial(pd.read_excel, engine="calamine")
    frame.to_parquet(path := folder / "table.parquet")
    yield f"Parquet, {size}", path, ours, pd.read_parquet
    np.save(path := folder / "array.npy", values)
    yield f".npy, {size}", path, ours, np.load
    scipy.io.savemat(path := folder / "array.mat", {"x": values})
    yield f".mat, {size}", path, ours, scipy.io.loadmat


def best_seconds(readers: list[Reader], path: Path, repeats: int = 9) -> list[float]:
    """CPU time, with the readers taking turns."""
    seconds = np.empty((repeats, len(readers)))
    for repeat, which in np.ndindex(seconds.shape):
        start = time.process_time()
        readers[which](path)
        seconds[repeat, which] = time.process_time() - start
    return seconds.min(axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="of the number of rows")
    scale = parser.parse_args().scale
    print("| File | Ours, ms | Library, ms | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for cases in (instance_cases, recording_cases):
            for title, path, *readers in cases(Path(folder), scale):
                ours, theirs = best_seconds(readers, path)
                print(f"| {title} | {ours * 1e3:.1f} | {theirs * 1e3:.1f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
