"""Writes inference.json: designs, and what statsmodels infers from them.

usage: python make_inference.py   (needs statsmodels; run make_inference.R next)
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from make_ols import listed
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor

random = np.random.default_rng(6)
LAGS, LEVEL = 3, 0.9


def figures(c: dict[str, Any]) -> dict[str, Any]:
    """Fits the observations on the columns that are not aliased."""
    w = np.ones(len(c["y"])) if c["weights"] is None else c["weights"]
    rows = ~np.isnan(c["x"].sum(axis=1) + c["y"]) & (w > 0)
    x, new, y, w = c["x"][rows][:, c["kept"]], c["new"][:, c["kept"]], c["y"][rows], w[rows]
    with_ones = sm.add_constant(x)
    if c["intercept"]:
        x, new = with_ones, sm.add_constant(new)
    model, slopes = sm.WLS(y, x, weights=w), np.eye(x.shape[1])[int(c["intercept"]):]
    options: dict[str, Any] = {"HAC": {"maxlags": LAGS}, "cluster": {"groups": c["clusters"][rows]}}
    found: dict[str, Any] = {}
    for name in ["nonrobust", "HC0", "HC1", "HC2", "HC3", "HAC", "cluster"]:
        fit = model.fit(cov_type=name, cov_kwds=options.get(name), use_t=True)
        whole, test = fit.f_test(slopes), fit.f_test((c["r"], c["q"]))
        prediction = fit.get_prediction(new, weights=c["newWeights"])
        prediction.dist_args = (whole.df_denom,)  # under clusters, statsmodels has G − 1 for tests but not here
        found |= {f"{name} {key}": value for key, value in {
            "StdErr": fit.bse, "P": fit.pvalues, "Cov": fit.cov_params(), "Lower90": fit.conf_int(1 - LEVEL)[:, 0],
            "F": whole.fvalue, "FP": whole.pvalue, "Test": [test.fvalue, test.pvalue],
            "Predictions": prediction.summary_frame(1 - LEVEL),
        }.items()}
    influence = sm.OLS(model.wendog, model.wexog).fit().get_influence()
    found |= {
        "Leverage": influence.hat_matrix_diag, "Standardized": influence.resid_studentized_internal,
        "Studentized": influence.resid_studentized_external, "Cook": influence.cooks_distance[0],
        "PRESS": influence.ess_press, "BreuschPagan": het_breuschpagan(model.fit().wresid, with_ones)[:2],
        "Compare": model.fit().compare_f_test(sm.WLS(y, x[:, :-2], weights=w).fit())[:2],
    }
    if c["weights"] is None and c["intercept"]:
        found["VIF"] = [variance_inflation_factor(x, j) for j in range(1, x.shape[1])]
    return {key: listed(np.ravel(value)) for key, value in found.items()}


def case(n: int, intercept: bool = True, weighted: bool = False, gaps: bool = False, aliased: bool = False) -> dict[str, Any]:
    x = np.round(16 * (random.normal(size=(n + 3, 4)) + random.normal(size=(n + 3, 1)) + 1)) / 16
    noise = np.convolve(random.normal(size=n + 4), [1, 0.6], "valid") * (1 + np.abs(x[:, 0]))
    y = np.round(1 + x @ [0.8, -0.5, 0.2, 0.1] + noise, 3)[:n]
    w = np.round(random.lognormal(size=n), 2) + 0.125
    if aliased:
        x = np.insert(x, 2, x[:, 0] - 2 * x[:, 1], axis=1)
    if gaps:
        x[[0, 9], 1], y[17], w[[4, n - 1]], w[12] = np.nan, np.nan, 0, np.nan
    c: dict[str, Any] = {
        "x": x[:n], "y": y, "weights": w if weighted else None, "intercept": intercept,
        "kept": [0, 1, 3, 4] if aliased else [0, 1, 2, 3], "clusters": 7 * random.integers(9, size=n),
        "new": x[n:], "newWeights": np.array([1, 0.25, 3]),
        "r": random.integers(-3, 4, size=(2, 4 + intercept)), "q": np.array([0.5, -1]),
    }
    name = f"{n} rows, {intercept=}, {weighted=}, {gaps=}, {aliased=}"
    return {"name": name, "figures": figures(c)} | {k: listed(v) if isinstance(v, np.ndarray) else v for k, v in c.items()}


def main() -> None:
    cases = [
        case(24), case(31, weighted=True), case(37, gaps=True), case(26, aliased=True), case(22, intercept=False),
        case(45, weighted=True, gaps=True, aliased=True), case(33, False, True, True, True),
    ]
    lines = ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases)
    Path(__file__).with_name("inference.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
