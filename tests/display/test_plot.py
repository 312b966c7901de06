import base64
import itertools
import re
from xml.etree import ElementTree

import pytest

import noclib


def drawn(view, tag):
    source = re.search(r'base64,([^"]+)"', view.html)[1]
    return ElementTree.fromstring(base64.b64decode(source)).findall(f"{{*}}{tag}")


def test_the_text_is_a_table_of_the_numbers():
    view = noclib.plot({"a": [0.5], "tokens": iter([900, 1200])}, "Bill")
    assert repr(view).splitlines() == [
        "Bill",
        "turn       a  tokens",
        "   1  0.5000     900",
        "   2           1,200",
    ]


@pytest.mark.parametrize("top", [0.003, 1, 7, 26_431, 1e15])
def test_each_point_sits_at_its_value_on_the_axis(top):
    view = noclib.plot({"a": [0, top / 2, top]})
    labels = [text.text for text in drawn(view, "text") if text.get("text-anchor") == "end"]
    grid = [float(line.get("y1")) for line in drawn(view, "line")]
    share = top / float(labels[-1].replace(",", ""))
    assert 0.5 < share <= 1
    wanted = [grid[0] + (grid[-1] - grid[0]) * share * part for part in (0, 0.5, 1)]
    assert [float(dot.get("cy")) for dot in drawn(view, "circle")] == pytest.approx(wanted, abs=1)


@pytest.mark.parametrize("values", [[0], [0, 0], [1e-300], range(1000)])
def test_flat_tiny_and_long_lines_are_drawn(values):
    assert len(drawn(noclib.plot({"a": values}), "circle")) == len(values)


def test_names_stay_text():
    name = '"><script>&'
    view = noclib.plot({name: [1]}, name, x=name)
    assert "<script" not in view.html
    assert "<svg" not in view.html
    assert [text.text for text in drawn(view, "text")].count(name) == 3


@pytest.mark.parametrize(
    "series",
    [
        [1, 2],
        {},
        {name: [1] for name in "abcde"},
        *({"a": bad} for bad in (3, [], "12", [None], [-1], [float("nan")], itertools.count())),
    ],
)
def test_what_cannot_be_drawn_is_refused(series):
    with pytest.raises(noclib.NocError):
        noclib.plot(series)
