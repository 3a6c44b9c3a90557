// Package infer draws inferences from a least-squares fit: its goodness, the
// covariance of its coefficients, predictions, tests and diagnostics.
//
// A [Regression] is a fit while its model and its rows are at hand. It leaves
// behind a [Solution], which needs neither and can be stored. Both work in the
// scaled units of package solver, where nothing overflows, and give results in
// the caller's.
//
// # Coordinates
//
// The weighted design is Z·R, with Z orthonormal. A combination aᵀb of the
// coefficients, be that one of them, a prediction or a restriction, is then
// zᵀ·Zᵀy for z = R⁻ᵀa. That z is its coordinates. The covariance of Zᵀy is σ²·I or,
// if it is robust, the meat of the sandwich, whose bread has become the identity.
// So every standard error is a length, and XᵀX is never inverted.
package infer
