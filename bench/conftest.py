import math
import time
from pathlib import Path

import clock
import plots
import pytest
import report

SECONDS = 0.15  # for each measurement in each pass
WHOLE_PROCESSES = (" large", " small", " peer")  # the ends of the names of runs that take seconds
BRIEF = 0.03  # seconds: a run this short is also timed in turns with the others
SECONDS_IN_TURNS = 40  # after each pass
RESULTS = report.Results()
BRIEF_RUNS = {}


def pytest_addoption(parser):
    parser.addoption("--docs", type=Path, help="the docs folder, to rewrite its tables and plots")
    parser.addoption("--blocks", type=int, default=20_000, help="in the Blowfish trial; the full one has 2500000")
    parser.addoption("--file-rows", type=int, default=3_000_000, help="for the command; a multiple of 1000000")


@pytest.fixture(scope="session", autouse=True, params=range(3), ids="pass{}".format)
def passes():
    """The whole suite runs three times, and its brief runs many more.

    A shared core can be slow for a minute at a time. In turns, both sides of a ratio meet its quiet moments.
    """
    yield
    end = time.perf_counter() + min(SECONDS_IN_TURNS, len(BRIEF_RUNS))
    while time.perf_counter() < end:
        for name, (call, count) in BRIEF_RUNS.items():
            for _ in range(3):  # the first warms the cache
                start = clock.ticks()
                result = call()
                record(name, (clock.ticks() - start) / count)
                del result


def record(name, ticks):
    RESULTS.ticks[name] = min(ticks, RESULTS.ticks.get(name, math.inf))


def pytest_collection_modifyitems(items):
    for item in items:
        if "measure" in item.fixturenames:
            item.add_marker(pytest.mark.benchmark(timer=clock.timer, group=item.path.stem))


def pytest_benchmark_scale_unit(config, unit, benchmarks, best, worst, sort):
    # The plugin appends "s" to the label of a time.
    return ("kilotick", 1e6) if unit == "seconds" else ("", 1.0)


@pytest.fixture
def results():
    return RESULTS


@pytest.fixture
def measure(benchmark):
    """Records the best of several runs, in ticks for each of `count` items.

    `is_right` judges the result of a first run, which is not timed and warms what can be warmed, and of the last.
    """

    def run(name, call, count, is_right):
        kept = []  # so that freeing a result is timed for neither side
        rounds = 1
        if not name.endswith(WHOLE_PROCESSES):
            start = time.perf_counter()
            kept.append(call())
            rounds = min(max(int(SECONDS / (time.perf_counter() - start)), 3), 500)
            assert is_right(kept[0])
        benchmark.pedantic(lambda: kept.append(call()), setup=kept.clear, rounds=rounds)
        assert is_right(kept[0])
        record(name, benchmark.stats.stats.min * 1e9 / count)
        if benchmark.stats.stats.min / clock.ticks_per_nanosecond() < BRIEF:
            BRIEF_RUNS[name] = call, count
        return kept[0]

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    for title, table in report.tables(RESULTS, with_targets=True).items():
        terminalreporter.write_line(f"\n{title}\n\n{table}")
    if config.option.docs:
        report.rewrite(config.option.docs / "performance.md", report.tables(RESULTS, with_targets=False))
        plots.draw(RESULTS, config.option.docs)
