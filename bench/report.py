"""Turns the measurements into the tables of docs/performance.md. A row that was not measured is left out."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import clock
import cpuinfo
from goals import FF3_1_LENGTHS, GOALS, LENGTHS, NOTE, NOTE_DIGITS, Goal

import fpe

COMPARED_KERNELS = tuple(dict.fromkeys(["portable", fpe.backend_info().kernels[0]]))


@dataclass
class Results:
    ticks: dict[str, float] = field(default_factory=dict)
    calls: dict[str, int] = field(default_factory=dict)
    peaks: dict[tuple[str, int], float] = field(default_factory=dict)  # MiB, by the kind of file and its rows

    def ns(self, name: str) -> float:
        return self.ticks[name] / clock.ticks_per_nanosecond()

    def has(self, *names: str) -> bool:
        return all(name in self.ticks for name in names)


def tables(results: Results, with_targets: bool) -> dict[str, str]:
    header = ["work", "ns", "ticks", "beside", "its ns", "ratio", *["target"] * with_targets]
    found = {
        "Machine": _machine(),
        **{
            title: table(
                header,
                [_goal_row(results, goal)[: len(header)] for goal in goals if results.has(goal.ours, goal.other)],
            )
            for title, goals in GOALS.items()
        },
        "FF1 by length": table(["digits", "ns", "fastfpe ns", "speed-up"], list(_length_rows(results))),
        "FF1 by kernel": table(["kernel", "`encrypt` ns", "Arrow ns"], list(_kernel_rows(results))),
        "Query engines": table(
            ["engine", "million rows a second"],
            [[name, number(1000 / results.ns(name))] for name in ("DuckDB", "Spark") if results.has(name)],
        ),
        "Memory": table(
            ["file", "rows", "peak MiB"],
            [[kind, f"{rows:,}", number(peak)] for (kind, rows), peak in sorted(results.peaks.items())],
        ),
        "Block-cipher calls": table(["digits", *map(str, NOTE_DIGITS)], list(_call_rows(results))),
        "Ticks": table(["digits", *map(str, NOTE_DIGITS)], list(_tick_rows(results))),
        "FF3-1 by length": table(
            ["characters", "ns", "fastfpe ns", "ff3 ns", "ours over fastfpe", "ours over ff3", "fastfpe over ff3"],
            list(_ff3_1_rows(results)),
        ),
    }
    return {title: text for title, text in found.items() if text}


def rewrite(page: Path, tables: dict[str, str]) -> None:
    """Replaces the paragraph under each table's marker."""
    paragraphs = page.read_text(encoding="utf-8").rstrip().split("\n\n")
    for title, text in tables.items():
        paragraphs[paragraphs.index(f"<!-- {title} -->") + 1] = text
    page.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]) if rows else ""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _machine() -> str:
    cpu = cpuinfo.get_cpu_info()
    return (
        f"{cpu.get('brand_raw')} (family {cpu.get('family')}, model {cpu.get('model')}), {cpu['count']} cores, "
        f"{platform.system()}, CPython {platform.python_version()}, kernel `{fpe.backend_info().kernel}`, "
        f"{clock.ticks_per_nanosecond():.2f} ticks a nanosecond."
    )


def _goal_row(results: Results, goal: Goal) -> list[str]:
    ours, other = results.ns(goal.ours), results.ns(goal.other)
    ratio = ours / other if goal.is_cost else other / ours
    target = ""
    if goal.target is not None:
        is_met = ratio <= goal.target if goal.is_cost else ratio >= goal.target
        target = f"{'at most ' * goal.is_cost}{goal.target}x{'' if is_met else ', missed'}"
    said = f"{number(ratio)}x {'the time' if goal.is_cost else 'as fast'}"
    return [goal.label, number(ours), number(results.ticks[goal.ours]), goal.other_label, number(other), said, target]


def _length_rows(results: Results) -> Iterator[list[str]]:
    for length in LENGTHS:
        if results.has(f"encrypt {length}", f"fastfpe {length}"):
            ours, peer = results.ns(f"encrypt {length}"), results.ns(f"fastfpe {length}")
            yield [f"{length:,}", number(ours), number(peer), f"{number(peer / ours)}x"]


def _kernel_rows(results: Results) -> Iterator[list[str]]:
    for kernel in fpe.backend_info().kernels:
        names = f"encrypt on {kernel}", f"arrow on {kernel}"
        if results.has(*names):
            yield [f"`{kernel}`", *(number(results.ns(name)) for name in names)]


def _call_rows(results: Results) -> Iterator[list[str]]:
    for mode, noted in NOTE.items():
        names = [f"{mode} {digits}" for digits in NOTE_DIGITS]
        if all(name in results.calls for name in names):
            yield [f"{mode}, the note", *map(str, noted["calls"])]
            yield [f"{mode}, ours", *(str(results.calls[name]) for name in names)]


def _tick_rows(results: Results) -> Iterator[list[str]]:
    for mode, noted in NOTE.items():
        ours = {kernel: [f"{mode} {digits} on {kernel}" for digits in NOTE_DIGITS] for kernel in COMPARED_KERNELS}
        if all(results.has(*names) for names in ours.values()):
            yield [f"{mode}, the note's cycles", *map(number, noted["cycles"])]
            for kernel, names in ours.items():
                yield [f"{mode}, ticks on `{kernel}`", *(number(results.ticks[name]) for name in names)]


def _ff3_1_rows(results: Results) -> Iterator[list[str]]:
    for length in FF3_1_LENGTHS:
        names = f"ff3_1 {length}", f"fastfpe ff3_1 {length}", f"ff3 {length}"
        if results.has(*names):
            ours, rust, python = map(results.ns, names)
            ratios = rust / ours, python / ours, python / rust
            yield [str(length), *map(number, (ours, rust, python)), *(f"{number(ratio)}x" for ratio in ratios)]
