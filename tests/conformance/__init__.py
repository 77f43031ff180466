"""What every format and cipher must do. These tests name none: they read the registry and tests/vectors.

An expected token is a vector's, or an independent model's. A format that has no model is compared with the pure
backend, which its vectors pin.
"""

import pytest

pytest.register_assert_rewrite("conformance.rows")
