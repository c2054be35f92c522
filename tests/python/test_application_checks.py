"""The rules by which the checks of applications compare with Paddle can fail."""

import math

import pytest


@pytest.fixture(autouse=True)
def checks_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend("tests/paddle")


@pytest.mark.parametrize("wrong", [math.nan, math.inf, 2.5])
def test_a_wrong_number_is_a_difference(wrong):
    from check_paddlex import difference
    from ocr_reader import differences

    line = {"text": "a", "score": 0.5, "box": [0.5]}
    assert not differences([line], [line]) and not difference([line], [line])
    for changed in (line | {"score": wrong}, line | {"box": [wrong]}):
        assert differences([changed], [line]) and difference([changed], [line])


def test_a_missing_or_renamed_result_is_a_difference():
    from check_paddlex import difference

    assert difference({"a": 1}, {"a": 1, "b": 2})
    assert difference({"a": 1, "c": 2}, {"a": 1, "b": 2})
