"""Seeded damage to real datagrams and state files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzzing import Datagrams, States

# NaN, infinity and 1e200 in the widths and byte orders in use, and msgpack's odder types.
NASTY = [
    "7ff8000000000000",
    "000000000000f07f",
    "0000c07f",
    "5a62d7d718e77469",
    "c0",
    "c1",
    "d40000",
    "ddffffffff",
]
PATCHES = st.binary(max_size=4) | st.sampled_from(NASTY).map(bytes.fromhex)


@pytest.fixture(scope="module", params=[Datagrams, States])
def target(request):
    return request.param()


@settings(max_examples=1000)
@given(st.integers(0, 999), st.lists(st.tuples(st.floats(0, 1), PATCHES, st.booleans()), max_size=4))
def test_damage_never_raises_or_spoils_the_model(target, sample, edits):
    content = bytearray(target.samples[sample % len(target.samples)])
    for place, patch, overwrite in edits:
        at = int(place * len(content))
        content[at : at + (len(patch) if overwrite else 1)] = patch
    target(bytes(content))  # It holds the assertions.
