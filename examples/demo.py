"""Compiles scatter-add.mlir for an H100, and checks it in the simulator."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np


def run(*command: str) -> None:
    print(f"\n$ {shlex.join(command)}", flush=True)
    subprocess.run(command, check=True)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source = str(Path(__file__).with_name("scatter-add.mlir").relative_to(Path.cwd()))
    cubin = folder / "scatter-add.cubin"
    run("atomicx-compile", source, "--target=sm_90", "--explain", "-o", str(cubin))
    print(f"{cubin}: {cubin.stat().st_size} bytes")

    # Skewed indices, and small integers so that every order gives the same sum.
    rng = np.random.default_rng(0)
    bins, count = 1 << 20, 1 << 16
    indices = ((rng.zipf(1.2, count) - 1) % bins).astype(np.int32)
    values = rng.integers(1, 9, count).astype(np.float32)
    expected = np.zeros(bins, np.float32)
    arrays = {"out": expected, "indices": indices, "values": values}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    np.add.at(expected, indices, values)

    launch = ["--target=sm_90", "--simulate", "--grid=16", "--block=256"]
    launch += [f"--arg={folder / name}.npy" for name in arrays]
    launch += [f"--out-dir={folder}", f"--stats={folder}/stats.json"]
    for flags in [["-O0"], []]:
        run("atomicx-run", source, *flags, *launch)
        if not np.array_equal(np.load(folder / "arg0.npy"), expected):
            sys.exit("error: the result differs from numpy.add.at")
        stats = json.loads((folder / "stats.json").read_text())
        print(
            f"Equal to numpy.add.at. {count:,} updates took {stats['global_atomics']:,} "
            f"global atomics, {stats['hottest_address']:,} at the hottest address."
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
