import pytest

from ullage.bridges.summaries import bare_summary

QUOTING = "We added <details><summary>More</summary>"


@pytest.mark.parametrize(
    "reply",
    [
        QUOTING,
        f" <summary>\n{QUOTING}\n</summary>\n",
        f"<analysis>Use a <summary> tag.</analysis>\n\n<summary>{QUOTING}</summary>",
    ],
)
def test_only_the_tags_around_a_summary_are_taken_off(reply):
    assert bare_summary(reply) == QUOTING
