// Package stats fits linear regressions and draws inferences from them.
//
// [OLS] gives every figure of the statsmodels summary. It puts an intercept
// first, drops rows that hold NaN, and names the columns that depend on
// others. What is undefined is NaN, with a note that says why.
//
//   - Other fits: [Line], [Polynomial], [OLSMany], [Rolling], and [FromAccumulator]
//     for data larger than memory.
//   - After a fit: [Fit.Predict], [Fit.Test], [Compare], [Diagnose], and the
//     option [Covariance] for robust errors.
//   - Among many variables: [Correlations] and [Screen], then [Forward],
//     [Backward], [Stepwise] or [BestSubsets].
//
// No function changes or keeps its inputs, and results are safe for concurrent
// reads. Bad data gives one of the errors of package mat.
package stats
