from contextlib import closing

import pytest

from probe_studio.plugins.user_probe import UserProbe


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserProbe(tmp_path_factory.mktemp("probe") / "mine.py")) as made:
        yield made
