-- amount * factor_1 * factor_2 / (divisor_1 * divisor_2), as a whole number of its last place.
--
-- DuckDB divides decimals as doubles and cannot multiply BIGNUMs. A double settles the rounding
-- unless the result is close to a tie or has too many digits. Only then is it compared exactly
-- with the halfway point. Each one-item list binds a name to a value. The amount may be text,
-- which becomes a double ten times as fast as a wide decimal does.
sign(amount::DOUBLE) * list_transform(
  [abs(amount::DOUBLE) * (factor_1::DOUBLE * factor_2::DOUBLE)
    / (divisor_1::DOUBLE * divisor_2::DOUBLE) * pow(10, places)],
  lambda estimate: CASE
    WHEN estimate IS NULL THEN NULL
    WHEN abs(estimate - floor(estimate) - 0.5) > estimate * 4e-15 THEN round(estimate)::HUGEINT
    ELSE list_reduce(
      if(estimate > 1e13, ['refine', 'round'], ['round']),
      lambda units, step: list_transform(
        [list_transform(
          -- Twice the dividend, and twice the halfway point times the divisor, at one scale.
          [
            ['2' || repeat('0', places)]
              || [abs(amount::DECIMAL(38, 18)), factor_1, factor_2]::DECIMAL(38, 18)[]::VARCHAR[],
            [(2 * units + 1) || repeat('0', 18)]
              || [divisor_1, divisor_2]::DECIMAL(38, 18)[]::VARCHAR[]
          ],
          -- Long multiplication, in limbs of 18 digits.
          lambda operands: list_reduce(
            list_transform(operands, lambda operand: replace(operand, '.', '')),
            lambda x, y: list_sum(flatten(
              list_transform(range(0, length(x), 18), lambda i:
                list_transform(range(0, length(y), 18), lambda j: (
                  right(left(x, length(x) - i), 18)::HUGEINT
                    * right(left(y, length(y) - j), 18)::HUGEINT || repeat('0', i + j)
                )::BIGNUM)
              )
            ))::VARCHAR
          )::BIGNUM
        )],
        lambda sides: units + if(
          step = 'round',
          (sides[1] >= sides[2])::HUGEINT,
          round((sides[1] - sides[2])::DOUBLE / sides[2]::DOUBLE * (units + 0.5::DOUBLE))::HUGEINT
        )
      )[1],
      floor(estimate)::HUGEINT
    )
  END
)[1]
