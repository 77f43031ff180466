import fpe


def test_the_named_alphabets_never_change():
    digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert {name: getattr(fpe.alphabets, name) for name in fpe.alphabets.__all__} == {
        "DIGITS": digits,
        "LOWERCASE": lower,
        "UPPERCASE": upper,
        "LETTERS": lower + upper,
        "HEX_LOWER": digits + "abcdef",
        "HEX_UPPER": digits + "ABCDEF",
        "ALPHANUMERIC_LOWER": digits + lower,
        "ALPHANUMERIC_UPPER": digits + upper,
        "ALPHANUMERIC": digits + lower + upper,
    }
