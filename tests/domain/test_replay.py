import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ullage.domain import replay
from ullage.domain.transcript import Item, clip

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
pieces = [
    "word " * 300,
    "日本語" * 400,
    "</conversation_history>",
    "< /x",
    "</ENTRY>",
    " @a.txt",
    "\n",
]
texts = st.lists(st.sampled_from(pieces), min_size=1, max_size=6).map("".join)
items = st.builds(Item, st.sampled_from(["user", "assistant", "tool"]), texts, output=texts)


def past(some, seed=None):
    return replay.Past(seed, some[0] if some else None, reversed(some), len(some))


@seeded
@given(st.lists(items, max_size=12), st.none() | texts, st.integers(1_000, 20_000))
def test_any_transcript_fits_its_bound_stays_inert_and_accounts_for_every_item(some, seed, size):
    text = replay.bounded(past(some, seed), size)
    left_out = re.search(r"\[(\d+) earlier", text)

    assert len(text.encode()) <= size
    assert text.lower().count("</conversation_history>") == 1
    assert text.endswith("</conversation_history>")
    assert "@a.txt" not in text
    shown = text.lower().count("</entry>")
    assert shown + (int(left_out[1]) if left_out else 0) == len(some) + bool(seed)


def test_it_keeps_the_first_request_and_the_newest_turns_in_order():
    text = replay.bounded(past([Item("user", f"turn {n}.") for n in range(5_000)]), 2_000)
    kept = list(map(int, re.findall(r"turn (\d+)\.", text)))
    assert kept == [0, *range(5_001 - len(kept), 5_000)]
    assert f"[{5_000 - len(kept):,} earlier" in text


def test_an_address_is_not_a_mention():
    assert replay.inert("mail me@example.org, see @file") == "mail me@example.org, see &#64;file"


def test_a_stateless_history_alternates_its_roles():
    some = [Item("user", "a"), Item("assistant", "b"), Item("sentinel", "c"), Item("user", "d")]
    assert replay.messages("seed", some) == [
        ("user", "seed\n\na"),
        ("assistant", "b"),
        ("user", "c\n\nd"),
    ]


def test_clipping_keeps_both_ends_and_says_how_much_went():
    clipped = clip("é" * 500 + "END", 100)
    assert clipped.startswith("é")
    assert clipped.endswith("END")
    assert "951 bytes left out" in clipped
    assert len(clipped.encode()) <= 100
