from importlib.resources import files

import pytest
from support import KEY, model, run_python

import fpe
from fpe_core._native import NativeBackend
from fpe_core.domain import Domain
from fpe_core.modes import Mode

KERNELS = NativeBackend().kernels
TOKEN = model("123456")

REPORT = f"""
import fpe
info = fpe.backend_info()
print(info.backend, info.kernel, fpe.FF1({KEY!r}).encrypt("123456"), *fpe.FF1({KEY!r}).encrypt_many(["123456"]))
"""
NO_EXTENSION = "import sys; sys.modules['fpe_core._native'] = None\n"


@pytest.mark.parametrize(
    ("environment", "name", "kernel"),
    [
        ({}, "native", KERNELS[0]),
        ({"FPE_BACKEND": "", "FPE_KERNEL": ""}, "native", KERNELS[0]),
        ({"FPE_BACKEND": "native"}, "native", KERNELS[0]),
        ({"FPE_BACKEND": "pure"}, "pure", "pycryptodome"),
        *[({"FPE_KERNEL": kernel}, "native", kernel) for kernel in KERNELS],
    ],
    ids=str,
)
def test_the_environment_chooses_quietly(environment, name, kernel):
    result = run_python(REPORT, "-Walways", **environment)
    assert (result.stdout.split(), result.stderr) == ([name, kernel, TOKEN, TOKEN], "")


@pytest.mark.parametrize(
    ("prelude", "environment", "named"),
    [
        ("", {"FPE_BACKEND": "fast"}, "FPE_BACKEND"),
        ("", {"FPE_KERNEL": "fast"}, "portable"),
        ("", {"FPE_KERNEL": "aesni" if "armv8" in KERNELS else "armv8"}, "FPE_KERNEL"),
        ("", {"FPE_BACKEND": "pure", "FPE_KERNEL": "portable"}, "FPE_KERNEL"),
        (NO_EXTENSION, {"FPE_BACKEND": "native"}, "FPE_BACKEND"),
        (NO_EXTENSION, {"FPE_KERNEL": "portable"}, "FPE_KERNEL"),
    ],
    ids=["no such backend", "no such kernel", "other CPU", "other backend", "missing backend", "missing kernel"],
)
def test_a_choice_that_cannot_be_had_fails_the_import(prelude, environment, named):
    result = run_python(prelude + "import fpe", **environment)
    assert result.returncode == 1
    last_line = result.stderr.splitlines()[-1]
    assert last_line.startswith("ImportError")
    assert named in last_line


@pytest.mark.parametrize(("environment", "warnings"), [({}, 1), ({"FPE_BACKEND": "pure"}, 0)], ids=["unasked", "asked"])
def test_a_missing_extension_falls_back_and_warns_once_unless_asked(environment, warnings):
    result = run_python(NO_EXTENSION + REPORT, "-Walways", **environment)
    assert result.stdout.split() == ["pure", "pycryptodome", TOKEN, TOKEN]
    assert result.stderr.count("RuntimeWarning:") == warnings


def test_backend_info_describes_the_backend_in_use(every_path):
    info = fpe.backend_info()
    assert (info.backend, info.kernel) == (every_path.name, every_path.kernel)
    assert info.kernel in info.kernels
    assert ("portable" in info.kernels) == (info.backend == "native")


@pytest.mark.parametrize(("name", "loaded"), [("native", []), ("pure", ["Crypto"])])
def test_importing_and_using_the_package_loads_no_data_library(name, loaded):
    libraries = ("numpy", "pyarrow", "nanoarrow", "pandas", "polars", "Crypto")
    result = run_python(REPORT + f"import sys; print(*set({libraries}) & set(sys.modules))", FPE_BACKEND=name)
    assert result.stdout.split()[2:] == [TOKEN, TOKEN, *loaded], result.stderr


def test_native_arrow_columns_need_neither_pyarrow_nor_numpy():
    result = run_python(
        "import sys; sys.modules['pyarrow'] = sys.modules['numpy'] = None\n"
        "import fpe, nanoarrow as na\n"
        f"print(*na.Array(fpe.FF1({KEY!r}).encrypt_many(na.c_array(['123456'], na.string()))).to_pylist())",
        FPE_BACKEND="native",
    )
    assert result.stdout.split() == [TOKEN], result.stderr


@pytest.mark.parametrize(
    ("package", "name"), [("fpe", "py.typed"), ("fpe_core", "py.typed"), ("fpe_core", "_native.pyi")]
)
def test_type_information_lies_in_the_packages(package, name):
    assert (files(package) / name).is_file()


def test_an_unknown_mode_is_refused(backend):
    with pytest.raises(ValueError, match="no mode named 'ff2'"):
        backend.cipher(Mode("ff2"), bytes(16), Domain("0123456789", 10, 6, 20), b"")
