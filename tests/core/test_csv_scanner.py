import csv
import io

import pytest

from fpe_core._native import NativeBackend
from fpe_core.csv import Grid
from fpe_core.pure import PureBackend

PIECES = [b",", b",", b";", b'"', b'"', b'""', b"\n", b"\r", b"\r\n", b" ", b"\t", b"a", b"0123456789", b"\0"]
PIECES += ["é".encode(), "\xa0".encode(), b"\xc2", b"\xa0", b"\xff"]


def seen(rows):
    offsets = [rows.offset(row, k) for k, column in enumerate(rows.columns) for row in range(rows.count) if column[row]]
    return rows.used, rows.count, rows.lines, rows.flaw, rows.columns, offsets


def random_table(rng, symbols):
    def cell():
        return "".join(rng.choices(symbols, k=rng.choice([0, 1, 3, 20]))).strip(" \t")

    return [[cell(), cell(), "x" + cell()] for _ in range(rng.randrange(1, 8))]


def written(rng, table, delimiter):
    file, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(table)
    return file.getvalue().encode()


def test_the_native_scanner_agrees_with_the_pure_one_on_any_bytes(rng):
    native, pure, faults = NativeBackend(), PureBackend(), set()
    for _ in range(10_000):
        data = b"".join(rng.choices(PIECES, k=rng.randrange(30)))
        positions = tuple(sorted(rng.sample(range(3), rng.randint(1, 3))))
        arguments = data, Grid(rng.choice([b",", b"\t", b""]), rng.choice([0, 0, 3]), positions), rng.random() < 0.5
        one, other = native.split_csv(*arguments), pure.split_csv(*arguments)
        assert seen(one) == seen(other), arguments
        tokens = [rng.choice([None, rng.choices([None, "t", 'a"b', "語", "\udcff"], k=one.count)]) for _ in positions]
        assert one.join(tokens) == other.join(tokens), arguments
        assert one.join(one.columns) == data[: one.used], arguments
        faults.add(one.flaw)
    assert faults == {"", "width", "unclosed quote", "text after quote"}


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_cells_are_those_of_the_csv_module_before_and_after_a_change(backend, rng, delimiter):
    for _ in range(200):
        table = random_table(rng, 'ab1é😀 ,;|\t"\r\n')
        data = written(rng, table, delimiter)
        rows = backend.split_csv(data, Grid(delimiter.encode(), 3, (0, 1, 2)), True)
        assert [[cell or "" for cell in row] for row in zip(*rows.columns, strict=True)] == table
        assert rows.lines == len(data.splitlines())
        changed = rows.join([None, [cell and cell.upper() for cell in rows.columns[1]], None]).decode()
        expected = [[first, second.upper(), third] for first, second, third in table]
        assert list(csv.reader(io.StringIO(changed, newline=""), delimiter=delimiter)) == expected


def test_a_cut_at_any_byte_loses_no_cell_and_no_line(backend, rng):
    grid = Grid(b",", 3, (1,))
    for _ in range(15):
        data = written(rng, random_table(rng, 'aé,"\r\n'), ",")
        whole = backend.split_csv(data, grid, True)
        for cut in range(len(data) + 1):
            head = backend.split_csv(data[:cut], grid, False)
            tail = backend.split_csv(data[head.used :], grid, True)
            assert (head.flaw, tail.flaw) == ("", "")
            assert (head.columns[0] + tail.columns[0], head.lines + tail.lines) == (whole.columns[0], whole.lines)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (b"c\n", "width"),
        (b"c,d,e\n", "width"),
        (b'c,"d\n', "unclosed quote"),
        (b'c,"d"e\n', "text after quote"),
        (b'"c,d\n"e",f\n', "text after quote"),
    ],
)
def test_scanning_stops_before_a_faulty_row(backend, row, fault):
    rows = backend.split_csv(b"a,b\n" + row, Grid(b",", 2, (1,)), True)
    assert (rows.flaw, rows.used, rows.columns) == (fault, 4, [["b"]])
