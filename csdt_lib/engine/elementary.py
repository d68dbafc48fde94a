"""The exponential and the logarithm. Unlike the C library's, these compile to vector code."""

import math

import numpy as np

from csdt_lib.engine.compiling import inner

_ONE, _ROOT_OF_HALF = np.array([1, math.sqrt(0.5)]).view(np.uint64)
_FRACTION_BITS = np.uint64(52)
_FRACTION = np.uint64(2**52 - 1)
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding it leaves a whole number, as an exponent, in the low bits
_LN2_HIGH = 0.6931471803691238  # its last 21 bits are 0, so its small multiples are exact
_LN2_LOW = 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(14))
MAX_POWER = 700.0


@inner
def exp(x: float) -> float:
    """Right to the last bit or two. Beyond `MAX_POWER`, either way, it stays as it is there."""
    x = -MAX_POWER if x < -MAX_POWER else MAX_POWER if x > MAX_POWER else x
    shifted = x * (1 / math.log(2)) + _ROUNDER
    twos = shifted - _ROUNDER
    r = x - twos * _LN2_HIGH - twos * _LN2_LOW
    c, r2 = _TAYLOR, r * r
    r4 = r2 * r2
    low = c[2] + c[3] * r + r2 * (c[4] + c[5] * r)
    middle = c[6] + c[7] * r + r2 * (c[8] + c[9] * r)
    high = c[10] + c[11] * r + r2 * (c[12] + c[13] * r)
    scale = np.uint64(np.float64(shifted).view(np.uint64) << _FRACTION_BITS).view(np.float64)
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * scale


@inner
def log(x: float) -> float:
    """Within 1e-14, for x above 0."""
    bits = np.float64(x).view(np.uint64) + (_ONE - _ROOT_OF_HALF)
    exponent = np.int32(np.int32(bits >> _FRACTION_BITS) - 1023)
    near_one = np.uint64((bits & _FRACTION) + _ROOT_OF_HALF).view(np.float64)
    s = (near_one - 1) / (near_one + 1)
    z = s * s
    z2 = z * z
    low = 2 + 2 / 3 * z + z2 * (2 / 5 + 2 / 7 * z)
    high = 2 / 9 + 2 / 11 * z + z2 * (2 / 13 + 2 / 15 * z + z2 * (2 / 17))
    return exponent * math.log(2) + s * (low + z2 * z2 * high)


@inner
def x_log_x(x: float) -> float:
    product = x * log(x)
    return product if x > 0 else 0.0
