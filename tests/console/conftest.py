import pytest

from harness.browser import Console, chromium
from harness.service import KEY


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def console(browser, service):
    console = Console(browser, service.address)
    yield console
    console.page.close()


@pytest.fixture
def admin(console):
    """Signed in. No script may have thrown by the end."""
    console.sign_in(KEY)
    console.sees("admin · admin")
    yield console
    assert [error for error in console.errors if "Failed to load resource" not in error] == []
