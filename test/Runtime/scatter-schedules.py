# RUN: %python %s serial
# RUN: %python %s private
# RUN: %python %s slices
# RUN: %python %s owners
"""Each of the host's schedules gives NumPy's result, with any number of threads."""

import os
import sys

from harness import scatters
from harness.scatters import Form

schedule = os.environ["ATOMICX_SCHEDULE"] = sys.argv[1]
COMMON = [
    Form("float32"),
    Form("float32", trailing=1),
    Form("bfloat16", index="int32"),
    Form("float16", trailing=1, order="steps", bounds="drop"),
    Form("int32", "max", leading=1, trailing=1, order="steps"),
]


def check(form):
    for trial in scatters.draw_trials(form, 24 if form in COMMON else 8, 20_000):
        for threads in [1] if schedule == "serial" else [1, 3, 16]:
            scatters.use_threads(threads)
            trial.check()
        trial.check_bad_index()


part = scatters.SCHEDULES.index(schedule) + 1
scatters.check_each(COMMON + scatters.sample_forms(part, 20, lambda form: [form.kind]), check)
