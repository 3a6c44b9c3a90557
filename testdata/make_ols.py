"""Writes ols.json: designs, and every figure that statsmodels gives for them.

usage: python make_ols.py   (needs statsmodels)
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from statsmodels.stats import stattools

random = np.random.default_rng(20270102)


def listed(values: Any) -> Any:
    """Returns nested lists with None for NaN."""
    array = np.asarray(values, dtype=float)
    return np.where(np.isnan(array), np.array(None), array).tolist()


def case(name: str, x: np.ndarray, noise: np.ndarray, intercept: bool = True, weights: Any = None) -> dict[str, Any]:
    x = np.round(x, 4)
    y = np.round(2 + np.nan_to_num(x) @ random.normal(size=x.shape[1]) + noise, 4)
    design = sm.add_constant(x, has_constant="add") if intercept else x
    if weights is None:
        fit = sm.OLS(y, design, missing="drop").fit()
    else:
        fit = sm.WLS(y, design, weights=weights, missing="drop").fit()
    jb, jb_p, skew, kurtosis = stattools.jarque_bera(fit.wresid)
    omnibus, omnibus_p = stattools.omni_normtest(fit.wresid)
    figures = {
        "N": fit.nobs, "DFModel": fit.df_model, "DFResid": fit.df_resid, "HasConstant": fit.k_constant,
        "R2": fit.rsquared, "AdjR2": fit.rsquared_adj, "F": fit.fvalue, "FP": fit.f_pvalue,
        "RSS": fit.ssr, "Sigma": np.sqrt(fit.scale), "LogLik": fit.llf, "AIC": fit.aic, "BIC": fit.bic,
        "Omnibus": omnibus, "OmnibusP": omnibus_p, "JarqueBera": jb, "JarqueBeraP": jb_p,
        "DurbinWatson": stattools.durbin_watson(fit.wresid), "Skew": skew, "Kurtosis": kurtosis,
        "ConditionNumber": fit.condition_number,
        "Coef": fit.params, "StdErr": fit.bse, "T": fit.tvalues, "P": fit.pvalues,
        "Lower90": fit.conf_int(0.1)[:, 0], "Upper90": fit.conf_int(0.1)[:, 1],
        "Cov": fit.cov_params(), "Residuals": fit.resid, "Fitted": fit.fittedvalues,
    }
    return {
        "name": name, "x": listed(x), "y": listed(y), "intercept": intercept,
        "weights": None if weights is None else listed(weights),
        "figures": {key: listed(np.ravel(value)) for key, value in figures.items()},
        "summary": str(fit.summary()),
    }


def normal(*shape: int) -> np.ndarray:
    return random.normal(size=shape)


def gappy(x: np.ndarray) -> np.ndarray:
    return np.where(random.random(x.shape) < 0.06, np.nan, x)


def weights(n: int) -> np.ndarray:
    return np.round(random.lognormal(size=n), 3)


def main() -> None:
    grid = np.linspace(-1, 2, 37)
    cases = [
        case("simple", normal(23, 1), normal(23)),
        case("eight rows", normal(8, 2), normal(8)),
        case("several tiles", normal(421, 3), 9 * normal(421)),
        case("many columns", normal(61, 19), 4 * normal(61)),
        case("correlated", normal(50, 1) + 0.2 * normal(50, 4), normal(50)),
        case("unlike scales", normal(40, 3) * [100, 1, 0.1], 20 * normal(40)),
        case("cubic", np.c_[grid, grid**2, grid**3], normal(37)),
        case("skewed errors", normal(90, 2), random.lognormal(size=90)),
        case("two-valued errors", normal(70, 1), random.choice([-3, 3], size=70)),
        case("serial errors", normal(64, 2), np.cumsum(normal(64))),
        case("through the origin", normal(31, 2), 0.1 * normal(31), intercept=False),
        case("own constant", np.c_[normal(29, 2), np.full(29, 3)], normal(29), intercept=False),
        case("all dummies", np.c_[np.eye(4)[np.arange(34) % 4], normal(34, 1)], normal(34), intercept=False),
        case("missing cells", gappy(normal(77, 4)), gappy(normal(77))),
        case("weighted", normal(45, 3), normal(45), weights=weights(45)),
        case("weighted through the origin", normal(26, 2), normal(26), intercept=False, weights=weights(26)),
        case("weighted with gaps", gappy(normal(52, 2)), normal(52), weights=gappy(weights(52))),
    ]
    lines = ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases)
    Path(__file__).with_name("ols.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
