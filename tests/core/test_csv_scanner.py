import csv
import io

import pytest
from support.scans import joined, scan_csv

from fpe_core._native import NativeBackend
from fpe_core.files.csv import MOST_CELLS, Grid
from fpe_core.files.escapes import Syntax
from fpe_core.pure import PureBackend

PIECES = [b",", b",", b";", b'"', b'"', b'""', b"\n", b"\r", b"\r\n", b" ", b"\t", b"a", b"0123456789", b"\0"]
PIECES += ["é".encode(), "\xa0".encode(), "§".encode(), b"\xc2", b"\xa0", b"\xff"]
PIECES += [b"\\", b"\\", b"\\N", b"\\n", b"\\x2", b"\\x2c", b"\\054", b"\\7"]
TOKENS = [lambda _: None, str.upper, lambda cell: cell[::-1], lambda cell: cell + '語"', lambda _: "\\,\n§\udcff"]


def columns_of(rows):
    return [cells.to_list() for cells in rows.read()]


def random_table(rng, symbols):
    def cell():
        return "".join(rng.choices(symbols, k=rng.choice([0, 1, 3, 20]))).strip(" \t")

    return [[cell(), cell(), "x" + cell()] for _ in range(rng.randrange(1, 8))]


def written(rng, table, delimiter):
    file, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(table)
    return file.getvalue().encode()


def test_the_native_scanner_agrees_with_the_pure_one_on_any_bytes(rng):
    native, pure, flaws = NativeBackend(), PureBackend(), set()
    for _ in range(15_000):
        data = b"".join(rng.choices(PIECES, k=rng.randrange(30)))
        syntax = Syntax(
            rng.choice([b",", b"\t", b"", b" ", "§".encode()]), rng.choice([b"", b"\\"]), rng.choice([b"", b"NA"])
        )
        positions = tuple(sorted(rng.sample(range(3), rng.randint(0, 3))))
        grid = Grid(syntax, rng.choice([2, 3]), positions, rng.random() < 0.7, (b"\\N",) * rng.randrange(2))
        arguments = data, grid, rng.random() < 0.5, rng.choice(TOKENS)
        found = scan_csv(native, *arguments)
        assert found == scan_csv(pure, *arguments), arguments
        flaws.add(found[0])
    assert flaws == {"", "width", "unclosed quote", "text after quote"}


@pytest.mark.parametrize("delimiter", ",;\t|:§")
def test_cells_are_those_of_the_csv_module_before_and_after_a_change(backend, rng, delimiter):
    for _ in range(200):
        table = random_table(rng, 'ab1é😀 ,;|:§¢\\\t"\r\n')
        data = written(rng, table, delimiter)
        rows = backend.split_csv(data, Grid(Syntax(delimiter.encode()), 3, (0, 1, 2)), True)
        assert [[cell or "" for cell in row] for row in zip(*columns_of(rows), strict=True)] == table
        assert rows.lines == len(data.splitlines())
        changed = joined(backend, rows, columns_of(rows), str.upper).decode()
        expected = [[cell.upper() for cell in row] for row in table]
        assert list(csv.reader(io.StringIO(changed, newline=""), delimiter=delimiter)) == expected


@pytest.mark.parametrize(
    ("text", "value", "upper"),
    [
        (rb"a\nb\\c\td", "a\nb\\c\td", rb"A\nB\\C\tD"),
        (rb"a\b\f\r\v", "a\b\f\r\v", rb"A\b\f\r\v"),
        (rb"a\054\x2cb\,", "a,,b,", rb"A\054\054B\054"),
        (rb"\141\x62\q\xz", "abqxz", rb"ABQXZ"),
        (rb"\303\251", "é", "É".encode()),
        (rb"a\12b", "a\nb", rb"A\nB"),
        (b"a\\\nb", "a\nb", b"A\\\nB"),
        (rb"a\  ", "a ", rb"A\  "),
        (rb'"a \"m\" \\"', 'a "m" \\', rb'"A \"M\" \\"'),
        (rb'"a ""m"""', 'a "m"', rb'"A ""M"""'),
        (rb"\\N", "\\N", rb"\\N"),
        (rb"\N", None, rb"\N"),
    ],
)
def test_escapes_are_read_as_copy_reads_them_and_a_token_is_spelt_as_its_value(backend, text, value, upper):
    rows = backend.split_csv(text + b",x\n", Grid(Syntax(b",", b"\\"), 2, (0,), False, (rb"\N",)), True)
    assert (rows.flaw, columns_of(rows)) == ("", [[value]])
    assert joined(backend, rows, [[value]], str.upper) == upper + b",x\n"


@pytest.mark.parametrize(("text", "value"), [(b'"Al" Lee', '"Al" Lee'), (b'"', '"'), (b'"5', '"5'), (b'"Al"', "Al")])
def test_between_tabs_with_escapes_only_a_whole_cell_is_quoted(backend, text, value):
    rows = backend.split_csv(text + b'\t"\n', Grid(Syntax(b"\t", b"\\"), 2, (0, 1)), True)
    assert columns_of(rows) == [[value], ['"']]


def test_a_cut_at_any_byte_loses_no_cell_and_no_line(backend, rng):
    grid = Grid(Syntax("§".encode()), 3, (1,))
    for _ in range(15):
        data = written(rng, random_table(rng, 'aé§"\r\n'), "§")
        whole = backend.split_csv(data, grid, True)
        for cut in range(len(data) + 1):
            head = backend.split_csv(data[:cut], grid, False)
            tail = backend.split_csv(data[head.used :], grid, True)
            assert (head.flaw, tail.flaw, head.lines + tail.lines) == ("", "", whole.lines)
            assert columns_of(head)[0] + columns_of(tail)[0] == columns_of(whole)[0]


@pytest.mark.parametrize(
    ("row", "flaw"),
    [
        (b"c\n", "width"),
        (b"c,d,e\n", "width"),
        (b'c,"d\n', "unclosed quote"),
        (b'c,"d"e\n', "text after quote"),
        (b'"c,d\n"e",f\n', "text after quote"),
        pytest.param(b"x" + b"," * (MOST_CELLS - 1), "width", id="widest"),
        pytest.param(b"x" + b"," * MOST_CELLS, "too wide", id="too wide"),
    ],
)
def test_scanning_stops_before_a_flawed_row(backend, row, flaw):
    rows = backend.split_csv(b"a,b\n" + row, Grid(Syntax(b","), 2, (1,)), True)
    assert (rows.flaw, rows.used, columns_of(rows)) == (flaw, 4, [["b"]])
