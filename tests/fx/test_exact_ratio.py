"""DuckDB's exact division, against Python's fractions."""

import math
from decimal import Decimal
from fractions import Fraction

import duckdb
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from fxflow.fx.store.models import models


@pytest.fixture(scope="module")
def ratio():
    (macro,) = (model for model in models() if model.name.endswith("udf_exact_ratio"))
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(macro.statements["create"].replace("{commons}.", ""))
    call = f"SELECT udf_exact_ratio({'?::DECIMAL(38, 18), ' * 5} ?::BIGINT)"
    return lambda *values: connection.execute(call, list(map(str, values))).fetchone()[0]


def decimals(digits, places):
    return st.builds(
        Decimal.scaleb, st.integers(1, 10**digits).map(Decimal), st.integers(-places, 0)
    )


legs = st.just(Decimal(1)) | decimals(2, 2) | decimals(6, 6) | decimals(15, 18)
amounts = st.builds(Decimal.copy_sign, decimals(4, 2) | decimals(17, 2), st.sampled_from([1, -1]))


@settings(max_examples=200)
@given(amounts, st.tuples(legs, legs, legs, legs), st.integers(0, 18))
@example(Decimal("1.005"), (1, 1, 1, 1), 2)
@example(Decimal("-2.5"), (3, 1, 3, 1), 0)
@example(Decimal(0), (1, 1, 3, 1), 2)
@example(Decimal("999999999999999.99"), (Decimal("19932.94"), 1, Decimal("1.0939"), 1), 2)
def test_the_result_is_the_exact_fraction_rounded_half_away_from_zero(ratio, amount, legs, places):
    a, b, c, d = map(Fraction, legs)
    exact = abs(Fraction(amount)) * a * b / (c * d)
    assume(exact < 9 * 10**19 and exact * 10**places < 10**27)
    units = math.floor(exact * 10**places + Fraction(1, 2)) * (-1 if amount < 0 else 1)
    assert Fraction(ratio(amount, *legs, places)) == Fraction(units, 10**places)
