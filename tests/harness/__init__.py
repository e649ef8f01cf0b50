import pytest

# So that a failed check shows the values that it compared.
pytest.register_assert_rewrite("tests.harness.bookkeeper")
