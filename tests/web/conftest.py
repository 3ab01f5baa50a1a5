import pytest

from support.studio import launched


@pytest.fixture(scope="module")
def browser():
    """Not for a whole session: while Playwright runs, its event loop keeps async tests from starting theirs."""
    with launched() as browser:
        yield browser
