"""Compares scatters on a device with NumPy's. Takes a target, a part, the parts, and how to run."""

import sys

import atomicx
from harness import scatters
from harness.raises import raises
from harness.scatters import Form

target, part, parts, place = sys.argv[1:]
how = {"target": target, "simulate": place == "simulate"}
COMMON = [Form("float32", trailing=1), Form("bfloat16", index="int32", order="steps")]


def find_missing_feature(form):
    """As in refusals.txt."""
    if target == "metal":
        if form.dtype in ["float64", "complex128"]:
            return "f64"
        if form.dtype.endswith("64") and form.kind in ["mul", "min", "max"]:
            return "no 64-bit"
    if (form.dtype, form.kind) == ("complex128", "mul") and target != "sm_90":
        return "128-bit compare-and-swap"
    return None


def check(form):
    for trial in scatters.draw_trials(form, 3, 1500):
        if feature := find_missing_feature(form):
            with raises(atomicx.Error, feature):
                trial.check(**how)
            return
        trial.check(**how)
    trial.check_bad_index(**how)


scatters.check_each(COMMON + scatters.sample_forms(int(part), int(parts)), check)
