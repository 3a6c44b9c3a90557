"""Write dist.json, reference tails and quantiles, with mpmath. Takes a minute or two.

A row is [p, x, tail, df...]: x is the upper quantile of p rounded to a double, and tail is the
upper tail at that double. Quantiles beyond the range of a double are left out.

mpmath's betainc and gammainc do not converge at 1e9 degrees of freedom, so the textbook continued
fraction locates each quantile, and quadrature of the density must then confirm its tail.
"""

import itertools
import json
import math
from pathlib import Path

from mpmath import mp, mpf  # type: ignore

mp.dps = 80
ENDLESS = 1e40  # degrees of freedom that turn F into chi-square, and t into normal
F_DF = [1, 2, 5, 19, 100, 1501, 1e5, 3e7, 1e9, 1e12]
F_P = [1 - 1e-15, 0.99, 0.5, 0.2, 0.025, 1e-6, 1e-30, 1e-140, 1e-300]
DF = sorted([*F_DF, 1.5, 3, 10, 20, 21.7, 40, 333, 1e4, 1e6])
P = sorted([*F_P, 0.7, 0.5 - 1e-13, 0.4, 0.07, 1e-3, 1e-12, 1e-70, 1e-220])


class Fisher:
    """The distribution of s = log F."""

    def __init__(self, df1: float, df2: float) -> None:
        self.a, self.b = mpf(df2) / 2, mpf(df1) / 2
        self.log_beta = mp.log(mp.beta(self.a, self.b))
        self.width = min(1, mp.sqrt(1 / self.a + 1 / self.b))

    def density(self, s: mpf) -> mpf:
        odds = self.b / self.a * mp.exp(s)
        return mp.exp(
            self.b * mp.log(odds) - (self.a + self.b) * mp.log(1 + odds) - self.log_beta
        )

    def tail(self, s: mpf) -> mpf:
        a, b = self.a, self.b
        x = a / (a + b * mp.exp(s))
        if x < (a + 1) / (a + b + 2):
            return self.density(s) * fraction(a, b, x)
        return 1 - self.density(s) * fraction(b, a, 1 - x)

    def log_quantile(self, p: mpf) -> mpf:
        side = 1 if p <= 0.5 else -1
        s = 2 * side * self.width
        while True:
            mass, goal = (self.tail(s), p) if side > 0 else (1 - self.tail(s), 1 - p)
            step = side * mp.log(mass / goal) * mass / self.density(s)
            limit = max(self.width, abs(s) / 3)
            s += max(-limit, min(limit, step))
            if abs(step) < 1e-12 * self.width:  # the next step would be 1e-24
                return s

    def confirmed_tail(self, f: mpf) -> mpf:
        s, side = mp.log(f), 1 if f >= 1 else -1
        slope = self.a * self.b * abs(f - 1) / (self.a + self.b * f)
        scale, height = side / (slope + 1 / self.width), self.density(s)

        def shape(v: mpf) -> mpf:
            with mp.workdps(80):
                return self.density(s + v * scale) / height

        with mp.workdps(19):
            area = mp.quad(shape, [0, 3, 12, 48, 320], method="gauss-legendre")
        mass, tail = area * abs(scale) * height, self.tail(s)
        assert abs(mass / (tail if side > 0 else 1 - tail) - 1) < 1e-16
        return tail


def fraction(a: mpf, b: mpf, x: mpf) -> mpf:
    """Return I_x(a, b) B(a, b) / (x^a (1-x)^b), by Lentz's method."""
    c, d = mpf(1), 1 / (1 - (a + b) * x / (a + 1))
    value, n = d / a, 0
    while True:
        n, before, k = n + 1, value, a + 2 * (n + 1)
        for term in (
            n * (b - n) * x / (k * (k - 1)),
            -(a + n) * (a + b + n) * x / (k * (k + 1)),
        ):
            c, d = 1 + term / c, 1 / (1 + term * d)
            value *= c * d
        if abs(value / before - 1) < 1e-28:
            return value


def f_row(p: float, df1: float, df2: float, scale: float = 1) -> list[float]:
    """Return [p, x, tail] for scale times F."""
    dist = Fisher(df1, df2)
    x = float(scale * mp.exp(dist.log_quantile(mpf(p))))
    return (
        [p, x, float(dist.confirmed_tail(mpf(x) / scale))] if math.isfinite(x) else []
    )


def t_row(p: float, df: float) -> list[float]:
    """Return [p, t, tail], from T² ~ F(1, df)."""
    if p == 0.5:
        return [p, 0, p]
    dist = Fisher(1, df)
    t = float(mp.exp(dist.log_quantile(2 * min(mpf(p), 1 - mpf(p))) / 2))
    tail = dist.confirmed_tail(mpf(t) ** 2) / 2
    return [p, t, float(tail)] if p < 0.5 else [p, -t, float(1 - tail)]


def main() -> None:
    tables = {
        "normal": [t_row(p, ENDLESS) for p in P],
        "t": [[*t_row(p, df), df] for df in DF for p in P],
        "chisquare": [[*f_row(p, df, ENDLESS, df), df] for df in DF for p in P],
        "f": [
            [*row, df1, df2]
            for df1, df2, p in itertools.product(F_DF, F_DF, F_P)
            if (row := f_row(p, df1, df2))
        ],
    }
    text = json.dumps(tables, separators=(",", ":")).replace("],", "],\n")
    Path(__file__).with_name("dist.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
