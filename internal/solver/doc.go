// Package solver takes a least-squares problem from its rows to its coefficients.
//
//	Problem → Reduction → Model → Estimate
//
// A [Problem] is read once into a [Reduction], the triangle R of √w·[1 X Y]. A
// [Model] is that triangle with the verdicts on its columns, and gives each response
// an [Estimate]. The data is read again only for residuals, or to refine what would
// otherwise lose digits, by Björck's corrected seminormal equations.
//
// Well-conditioned data reaches R by its Gram matrix, and all other by Householder's
// fold; route.go has the rule. [Many] responses share one triangle of X.
//
// # Shifts and units
//
// The triangle has the ones even if the model has no intercept. They let every
// other column be shifted by one of its own values, which is exact for timestamps
// and the like, and which changes only the first row of R. If the model starts with
// a column of ones, that is its anchor, and it keeps working with the shifted columns.
//
// A column whose squares would leave the range of a float64 is held divided by a
// power of two, its unit. What is said to be scaled is in those units; all else is
// in the caller's. Outside this package columns are numbered as the coefficients
// are, with any intercept first.
package solver
