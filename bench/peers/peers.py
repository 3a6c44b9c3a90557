"""Times the Python peers on one job, and prints {route: {seconds, answer}} as JSON.

usage: python peers.py JOB ROWS COLS THREADS FILE

JOB names a function here. FILE holds [X y] by columns, as float64. Copies and changes
of layout that a peer needs are made outside the timed call.
"""

import ctypes
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import threadpoolctl
from scipy.linalg import blas, lapack, qr, solve_triangular

Routes = dict[str, dict[str, Any]]
Call = Callable[[Any], Any]
SAMPLED = 10  # how many of many results are compared


def best(call: Call, answer: Call = lambda result: result, prepare: Callable[[], Any] = lambda: None) -> dict[str, Any]:
    """Takes the fastest of at least three runs, or of one where a run takes seconds."""
    times: list[float] = []
    start = time.perf_counter()
    while time.perf_counter() - start < (2.0 if len(times) < 3 else 0.4):
        argument = prepare()
        before = time.perf_counter()
        result = call(argument)
        times.append(time.perf_counter() - before)
    return {"seconds": min(times), "answer": np.ravel(answer(result)).tolist()}


def latsqr(a: np.ndarray, block_rows: int, block_cols: int, answer: Call) -> dict[str, Any]:
    """Times LAPACK's tall-skinny QR, which SciPy does not wrap."""
    library = ctypes.CDLL(os.path.join(sys.prefix, "lib", "liblapack.so.3"))
    n, p = a.shape
    t, work = np.zeros(block_cols * p * (n // (block_rows - p) + 2)), np.zeros(block_cols * p)

    def call(copy: np.ndarray) -> np.ndarray:
        arguments = (n, p, block_rows, block_cols, copy, n, t, block_cols, work, len(work), 0)
        library.dlatsqr_(*(
            ctypes.byref(ctypes.c_int(v)) if isinstance(v, int) else v.ctypes.data_as(ctypes.c_void_p)
            for v in arguments
        ))
        return copy

    return best(call, answer, lambda: a.copy("F"))


def factorizations(a: np.ndarray, answer: Call) -> Routes:
    n, p = a.shape
    work, block = int(lapack.dgeqrf_lwork(n, p)[0]), min(n, p, 32 if p < 1000 else 96)
    return {
        "dgeqrf": best(lambda c: lapack.dgeqrf(c, lwork=work, overwrite_a=1)[0], answer, lambda: a.copy("F")),
        "dgeqrt": best(lambda c: lapack.dgeqrt(block, c, overwrite_a=1)[0], answer, lambda: a.copy("F")),
    }


def factor(x: np.ndarray, _: np.ndarray) -> Routes:
    return factorizations(x, lambda r: np.abs(np.diag(r)))


def solve(x: np.ndarray, y: np.ndarray) -> Routes:
    """dgels is what users call; the others factor [X y], and get the back substitution free."""
    n, p = x.shape
    xy, by_rows = np.asfortranarray(np.c_[x, y]), np.ascontiguousarray(x)
    work = int(lapack.dgels_lwork(n, p, 1)[0])

    def substitute(r: np.ndarray) -> Any:
        return solve_triangular(r[:p, :p], r[:p, p])

    def gels(a: np.ndarray) -> Any:
        return lapack.dgels(a[:, :p], a[:, p], lwork=work, overwrite_a=1, overwrite_b=1)[1][:p]

    def normal(a: np.ndarray) -> dict[str, Any]:
        return best(lambda _: np.linalg.solve(a.T @ a, a.T @ y))

    routes = {"dgels": best(gels, prepare=lambda: xy.copy("F")), **factorizations(xy, substitute)}
    if n >= 2 * p:  # a square X leaves the normal equations too few digits to check
        routes |= {"normal equations": normal(x), "normal equations by rows": normal(by_rows)}
    if n > 4096 and p < 1000:
        routes |= {f"dlatsqr {cols}": latsqr(xy, 2048, cols, substitute) for cols in ((4,) if p < 100 else (16, 32))}
    return routes


def product(x: np.ndarray, _: np.ndarray) -> Routes:
    other, out = x.copy("F"), np.zeros_like(x)
    return {"dgemm": best(lambda _: blas.dgemm(1, x, other, 0, out, overwrite_c=1), lambda c: c[:, 0])}


def gram(x: np.ndarray, _: np.ndarray) -> Routes:
    by_rows = np.ascontiguousarray(x)
    return {
        "dgemm": best(lambda _: blas.dgemm(1, x, x, trans_a=1), lambda c: c[:, 0]),
        "dsyrk": best(lambda _: x.T @ x, lambda c: c[:, 0]),
        "dsyrk by rows": best(lambda _: by_rows.T @ by_rows, lambda c: c[:, 0]),
    }


def ols(x: np.ndarray, y: np.ndarray) -> Routes:
    import statsmodels.api as sm

    design = sm.add_constant(x)

    def summarized(method: str) -> dict[str, Any]:
        def call(_: None) -> Any:
            fit = sm.OLS(y, design).fit(method=method)
            str(fit.summary())
            return fit.bse

        return best(call)

    return {f"statsmodels {method}": summarized(method) for method in ("pinv", "qr")}


def errors_by(x: np.ndarray, y: np.ndarray, kind: str, **settings: Any) -> Routes:
    import statsmodels.api as sm

    design = sm.add_constant(x)
    return {"statsmodels": best(lambda _: sm.OLS(y, design).fit(cov_type=kind, cov_kwds=settings).bse)}


def robust(x: np.ndarray, y: np.ndarray) -> Routes:
    return errors_by(x, y, "HC1")


def cluster(x: np.ndarray, y: np.ndarray) -> Routes:
    return errors_by(x, y, "cluster", groups=np.arange(len(y)) % 50)


def hac(x: np.ndarray, y: np.ndarray) -> Routes:
    return errors_by(x, y, "HAC", maxlags=5, use_correction=False)


def diagnose(x: np.ndarray, y: np.ndarray) -> Routes:
    import statsmodels.api as sm

    design = sm.add_constant(x)
    return {"statsmodels": best(lambda _: sm.OLS(y, design).fit().get_influence().cooks_distance[0][:SAMPLED])}


def in_both_orders(name: str, x: np.ndarray, call: Call) -> Routes:
    """A peer is timed in its faster storage order."""
    by_rows = np.ascontiguousarray(x)
    return {name: best(call, prepare=lambda: x), f"{name} by rows": best(call, prepare=lambda: by_rows)}


def polynomial(x: np.ndarray, y: np.ndarray) -> Routes:
    return {"numpy.polyfit": best(lambda _: np.polyfit(x[:, 0], y, 3)[::-1])}


def beta(x: np.ndarray, y: np.ndarray) -> Routes:
    import pandas as pd

    a, b = pd.Series(x[:, 0]), pd.Series(y)
    return {"pandas cov over var": best(lambda _: (b.rolling(60).cov(a) / a.rolling(60).var()).iloc[-1])}


def predict(x: np.ndarray, y: np.ndarray) -> Routes:
    coef = np.linalg.lstsq(x, y)[0]
    return in_both_orders("NumPy X·b", x, lambda a: (a @ coef)[:SAMPLED])


def intervals(x: np.ndarray, _: np.ndarray) -> Routes:
    r_inverse = np.linalg.inv(np.linalg.qr(x, mode="r"))

    def lengths(a: np.ndarray) -> Any:
        z = a @ r_inverse
        return np.sqrt(np.einsum("ij,ij->i", z, z))[:SAMPLED]

    return in_both_orders("NumPy X·R⁻¹ and row norms", x, lengths)


def many(both: np.ndarray, _: np.ndarray) -> Routes:
    p = both.shape[1] % 1000

    def call(y: np.ndarray) -> Any:
        q, r = qr(both[:, :p], mode="economic", check_finite=False)
        return solve_triangular(r, q.T @ y, check_finite=False)[0]

    return in_both_orders("SciPy QR and QᵀY", both[:, p:], call)


def ridge(x: np.ndarray, y: np.ndarray) -> Routes:
    penalties = 10 * np.eye(x.shape[1])
    return in_both_orders("NumPy XᵀX + λI", x, lambda a: np.linalg.solve(a.T @ a + penalties, a.T @ y))


def shortest(x: np.ndarray, y: np.ndarray) -> Routes:
    n, p = x.shape
    work, padded = int(lapack.dgels_lwork(n, p, 1)[0]), np.r_[y, np.zeros(p - n)]
    return {"dgels": best(lambda a: lapack.dgels(a, padded, lwork=work, overwrite_a=1)[1], prepare=lambda: x.copy("F"))}


def thin(x: np.ndarray, _: np.ndarray) -> Routes:
    work = 64 * x.shape[1]
    reflectors, scales = lapack.dgeqrf(x, lwork=work)[:2]

    def call(a: np.ndarray) -> Any:
        return np.abs(lapack.dorgqr(a, scales, lwork=work, overwrite_a=1)[0][0])

    return {"dorgqr": best(call, prepare=lambda: reflectors.copy("F"))}


def inverse(x: np.ndarray, _: np.ndarray) -> Routes:
    return {"numpy.linalg.inv, by LU": best(lambda _: np.linalg.inv(x)[0])}


def correlations(x: np.ndarray, _: np.ndarray) -> Routes:
    import pandas as pd

    frame = pd.DataFrame(x)
    return {"pandas corr": best(lambda _: frame.corr().iloc[0])}


def screen(x: np.ndarray, y: np.ndarray) -> Routes:
    import pandas as pd

    frame, response = pd.DataFrame(x), pd.Series(y)

    def by_sums(_: None) -> Any:
        present = ~np.isnan(x)
        z = np.where(present, x, 0.0)
        n, sy, syy = np.stack([np.ones_like(y), y, y * y]) @ present.astype(float)
        sx, sxy = np.stack([np.ones_like(y), y]) @ z
        sxx = np.einsum("ij,ij->j", z, z)
        return (n * sxy - sx * sy) ** 2 / ((n * sxx - sx * sx) * (n * syy - sy * sy))

    return {"NumPy sums": best(by_sums), "pandas corrwith": best(lambda _: frame.corrwith(response) ** 2)}


def rolling(x: np.ndarray, y: np.ndarray) -> Routes:
    import statsmodels.api as sm
    from statsmodels.regression.rolling import RollingOLS

    design = sm.add_constant(x)
    return {"RollingOLS": best(lambda _: RollingOLS(y, design, window=250).fit().bse[-1])}


def nist(x: np.ndarray, y: np.ndarray) -> Routes:
    import statsmodels.api as sm

    fit = sm.OLS(y, x).fit()
    return {"statsmodels": {"answer": [*fit.params, *fit.bse]}}


def main() -> None:
    rows, cols, threads = map(int, sys.argv[2:5])
    xy = np.fromfile(sys.argv[5]).reshape((rows, cols + 1), order="F")
    with threadpoolctl.threadpool_limits(threads):
        print(json.dumps(globals()[sys.argv[1]](xy[:, :cols], xy[:, cols])))


if __name__ == "__main__":
    main()
