"""Our own framing, under arbitrary bytes."""

import json
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ullage.bridges.lines import LineBuffer
from ullage.bridges.rpc import decode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
fragments = [
    b"{",
    b"}",
    b"[" * 5_000,
    b'"a"',
    b":",
    b",",
    b'"\\ud83d"',
    b"\xff",
    b"1e999",
    b"9" * 5_000,
]
debris = st.lists(st.sampled_from(fragments) | st.binary(max_size=4), max_size=8).map(b"".join)


@seeded
@given(st.lists(st.text("a\r\u2028\x85é", max_size=9), max_size=6), st.sets(st.integers(0, 60)))
def test_lines_are_the_same_however_the_bytes_are_cut(lines, cuts):
    data, buffer = "".join(f"{line}\n" for line in lines).encode(), LineBuffer("Agent")
    chunks = (data[a:b] for a, b in pairwise([0, *sorted(cuts), len(data) + 61]))
    assert [line.decode() for chunk in chunks for line in buffer.feed(chunk)] == lines


@seeded
@given(debris, st.booleans())
def test_any_line_is_nothing_or_an_object_whose_text_can_be_stored(line, wrapped):
    message = decode(b'{"a": %s}' % line if wrapped else line)
    assert message is None or json.dumps(message, ensure_ascii=False).encode().startswith(b"{")
