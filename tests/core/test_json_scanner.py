import json

import pytest
from support.scans import joined, root_of, scan_json, scan_json_cells

from fpe_core._native import NativeBackend
from fpe_core.files.json import DEEPEST, OUTSIDE
from fpe_core.pure import PureBackend

SYMBOLS = 'ab1 /"\\\n\t\0\x7fé語😀'
SPOILERS = [*(bytes([byte]) for byte in b'{}[],:"\\ \r\n0-e.u\xff'), b"", b"\\ud83d", b"null", b"\\u00", b"\\/"]
TOKENS = [lambda _: None, str.upper, lambda cell: cell if cell[0] in "-0123456789NI" else cell[::-1] + '\v"é😀\udcff']


def random_value(rng, depth):
    kind = rng.randrange(8 if depth else 5)
    if kind < 3:
        return "".join(rng.choices(SYMBOLS, k=rng.choice([0, 1, 4, 20])))
    if kind < 5:
        return rng.choice(
            [None, None, True, 0, -17, 1.5e-9, float("inf"), json.dumps({"a": 'x"'}), '"{', "[x]", "[null]"]
        )
    return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))] if kind == 5 else random_record(rng, depth)


def random_record(rng, depth=3):
    return {key: random_value(rng, depth - 1) for key in rng.sample(["a", "B", "c", "é", "b.a"], rng.randrange(4))}


def spell(rng, value):
    options = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, None, 1])}
    return json.dumps(value, **options).replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode()


def spoil(rng, data):
    for _ in range(rng.choice([0, 0, 1, 2])):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice(SPOILERS) + data[at + rng.randrange(2) :]
    return data[: rng.choice([None, None, None, rng.randrange(len(data) + 1)])]


def random_root(rng):
    paths = rng.sample(["a", "b.a", "b[]", "c[].a", "c.b", "a[][]", "b.c.a"], 2)
    return root_of(paths[:1], paths[1:], [rng.choice(["é", "a.é", "b.é"])])


def test_the_native_scanner_agrees_with_the_pure_one_on_any_bytes(rng):
    native, pure, flaws = NativeBackend(), PureBackend(), set()
    for _ in range(5000):
        records = [random_record(rng) for _ in range(rng.randrange(4))]
        data = spell(rng, records) if rng.random() < 0.3 else b"\r\n".join(spell(rng, record) for record in records)
        root, token = random_root(rng), rng.choice(TOKENS)
        arguments = spoil(rng, data), root, rng.choice([0, 0, 0, 0, 1, 2, 3]), rng.random() < 0.5, token
        found = scan_json(native, *arguments)
        assert found == scan_json(pure, *arguments), arguments
        flaws.add(found[0])
        cells = [spoil(rng, spell(rng, random_value(rng, 3))).decode("utf-8", "surrogateescape") or None for _ in "abc"]
        arguments = cells, root, rng.random() < 0.5, token
        assert scan_json_cells(native, *arguments) == scan_json_cells(pure, *arguments), arguments
    assert flaws == {"", "syntax", "cut short", "not a record", "container", "boolean", "number"}


def test_it_takes_just_what_the_json_module_takes(backend, rng):
    verdicts = set()
    for _ in range(3000):
        text = spoil(rng, spell(rng, random_value(rng, 3))).decode("utf-8", "ignore")
        try:
            json.loads(text.strip(" \t\r\n") or "0")
            is_valid = True
        except ValueError:
            is_valid = False
        assert (not backend.open_json(backend.texts([text or None]), root_of(["x.y"]), False).flaw) == is_valid, text
        verdicts.add(is_valid)
    assert verdicts == {True, False}


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_values_and_tokens_are_those_of_the_json_module(backend, rng, ensure_ascii):
    values = ["".join(rng.choices(SYMBOLS, k=rng.randint(1, 9))) for _ in range(500)]

    def lines(values):
        return "".join(json.dumps({"x": [1], "a": v}, ensure_ascii=ensure_ascii) + "\n" for v in values).encode()

    scan = backend.split_json(lines(values), root_of(["a"]), OUTSIDE, True)
    assert (scan.read()[0].to_list(), scan.lines) == (values, 500)
    assert joined(backend, scan, [values], lambda value: value.upper()[::-1]) == lines(v.upper()[::-1] for v in values)


def test_a_cut_at_any_byte_loses_no_value_and_no_line(backend):
    data, root = b'[{"a": 12,\r\n"b":"\\u00e9"} ,\r\n{"b":{},"a":null,"a":-1.5e3}]\r\n{"a":7}\r\n', root_of([], ["a"])
    for cut in range(len(data) + 1):
        head = backend.split_json(data[:cut], root, OUTSIDE, False)
        tail = backend.split_json(data[head.used :], root, head.state, True)
        values = [value for scan in (head, tail) for cells in scan.read() for value in cells.to_list()]
        assert (head.flaw, tail.flaw, head.lines + tail.lines, values) == ("", "", 4, ["12", "-1.5e3", "7"])


@pytest.mark.parametrize(("depth", "flaw"), [(DEEPEST, ""), (DEEPEST + 1, "too deep")])
def test_nesting_has_a_limit(backend, depth, flaw):
    data = b'{"x":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"
    assert backend.split_json(data, root_of(["x.a"]), OUTSIDE, True).flaw == flaw
