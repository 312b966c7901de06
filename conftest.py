"""What every test and every lesson under nbval shares."""

import os
import shutil

import pytest


def pytest_configure():
    """Keep the settings and the key of whoever runs the tests away from them.

    This is a hook, not a fixture, because nbval's kernels inherit it and use no fixtures.
    """
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "NOC_")):
            del os.environ[name]
    os.environ["NOC_ENV_FILE"] = os.devnull


@pytest.fixture(scope="session")
def require_program():
    """`require_program("ping")` gives its path. Without it a test skips, or in CI fails."""

    def require(name):
        path = shutil.which(name)
        if path is None and os.environ.get("CI"):
            pytest.fail(f"{name} is not installed. Install it in .ci/run.")
        if path is None:
            pytest.skip(f"{name} is not installed")
        return path

    return require
