"""Prints the table and saves the JSON as cases finish, so that a killed run leaves both."""

import json
from dataclasses import asdict
from pathlib import Path

from .results import OURS, Entry, Row, summarize


def _size(size: int) -> str:
    return f"2^{size.bit_length() - 1}" if size.bit_count() == 1 else str(size)


def _cell(entry: Entry) -> str:
    if entry.seconds is None:
        return "-" if entry.status == "absent" else entry.status
    error = f"{entry.error:.0e}" if entry.error else "0"
    return f"{entry.seconds * 1e6:.1f} {error:<5}"


def _print_line(case: str, cells: list[str], verdict: str) -> None:
    print(f"{case:<33}{''.join(f'{cell:>15}' for cell in cells)}  {verdict}", flush=True)


class Report:
    def __init__(self, device: str, limits: dict[str, float], path: Path | None) -> None:
        self.device, self.limits, self.path = device, limits, path
        self.rows: list[Row] = []
        self._save()

    def add(self, row: Row) -> None:
        if not self.rows:
            _print_line("microseconds, then error", list(row.entries), "speedup")
        self.rows.append(row)
        self._save()
        case = f"{row.workload} {row.distribution} {_size(row.size)}"
        verdict = f"{row.speedup:.2f}x {row.fastest_peer}" if row.speedup else "-"
        _print_line(case, [_cell(entry) for entry in row.entries.values()], verdict)

    def finish(self) -> None:
        problems: dict[tuple[str, str], list[Row]] = {}
        for row in self.rows:
            for name, entry in row.entries.items():
                if entry.note and (entry.status != "too slow" or name == OURS):
                    problems.setdefault((name, entry.note), []).append(row)
        for (name, note), rows in problems.items():
            print(f"{name} on {', '.join(dict.fromkeys(row.workload for row in rows))}: {note}")

        print(f"\n{self.device}")
        for name, value in self.limits.items():
            print(f"  {name}: {value:.4g}")
        for summary in summarize(self.rows):
            print(
                f"{_size(summary.size)}, {summary.cases}: {summary.geometric_mean:.2f}x the fastest"
                f" peer over {summary.count} cases ({summary.without_ratio} more have no ratio);"
                f" worst {summary.worst:.2f}x, on {summary.worst_case}"
            )

    def _save(self) -> None:
        if self.path:
            content = {
                "device": self.device,
                "limits": self.limits,
                "summary": summarize(self.rows),
                "cases": self.rows,
            }
            unfinished = self.path.with_name(f"{self.path.name}.tmp")
            unfinished.write_text(json.dumps(content, default=asdict, indent=1))
            unfinished.replace(self.path)
