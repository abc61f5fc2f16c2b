import pytest
from hypothesis import settings
from rooms import asymmetric_room

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def room():
    return asymmetric_room()
