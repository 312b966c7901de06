"""Right answers to lesson 01 that are worded unlike its solutions."""

import pytest

from noclib import check
from noclib.course.exercises import EXERCISES


@pytest.mark.parametrize("words", ["address", "địa chỉ"])
def test_an_address_with_an_example_need_not_say_ip(words):
    solution = EXERCISES["ping_tool"].solution
    assert "IP address" in solution
    names = {}
    exec(solution.replace("IP address", words), names)
    verdict = check("ping_tool", names["ping_tool"])
    assert verdict, verdict.message
