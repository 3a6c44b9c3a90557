"""Writes streams-rolling.json: series, and what statsmodels' rolling fits give for them.

usage: python make_streams.py   (needs statsmodels)
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from make_ols import gappy, listed, normal, weights
from statsmodels.regression.rolling import RollingOLS, RollingWLS


def case(name: str, x: np.ndarray, window: int, intercept: bool = True, w: Any = None) -> dict[str, Any]:
    x = np.round(x, 3)
    y = np.round(1 + np.nan_to_num(x).sum(axis=1) + normal(len(x)), 3)
    design = sm.add_constant(x) if intercept else x
    model = RollingOLS(y, design, window) if w is None else RollingWLS(y, design, window, weights=w)
    fit = model.fit(reset=1)
    return {
        "name": name, "x": listed(x), "y": listed(y), "window": window, "intercept": intercept,
        "weights": None if w is None else listed(w),
        "coef": listed(np.ravel(fit.params)), "stderr": listed(np.ravel(fit.bse)),
        "r2": listed(fit.rsquared), "n": listed(fit.nobs),
    }


def main() -> None:
    cases = [
        case("plain", normal(110, 3), 45),
        case("short window", normal(40, 1), 5),
        case("one window", normal(16, 2), 16),
        case("through the origin", normal(50, 2), 12, intercept=False),
        case("gaps", gappy(normal(70, 2)), 20),
        case("weighted", normal(60, 2), 17, w=weights(60)),
    ]
    lines = ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases)
    Path(__file__).with_name("streams-rolling.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
