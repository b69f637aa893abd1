import pytest

from probe_studio.common.errors import UserError
from probe_studio.common.table import read_points


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2",
        "Level 1; run 2\n1.5,-2",
        "sep=;\rx;y\r1,5;−2\r;;\r",
        '"Y\n(m)"\t"X\n(m)"\n-2\t1,5',
        "# y is up, x is right\n1.5 -2\n# 3, 4",
        "```csv\n1.5f, -2f\n```",
        "| y | x |\n|---|---|\n| -2 | 1.5 |",
    ],
)
def test_one_point_is_found_among_titles_hints_and_comments(text):
    assert read_points(text) == [(1.5, -2)]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("1,2 3,4", "two points, or one with decimal commas"),
        ("1,5;2.5", "thousands"),
        ("−1,500\t2", "decimals or thousands"),
        ("1,2\n3,oops", 'point 2, y: expected a number, found "oops"'),
        ("1,2\n3;4\n5,6", "1 column"),
    ],
)
def test_what_is_bad_or_ambiguous_is_refused(text, why):
    with pytest.raises(UserError, match=why):
        read_points(text)
