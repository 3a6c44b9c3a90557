// Package solver takes a least-squares problem from its rows to its coefficients.
//
//	Problem → Reduction → Model → Estimate
//
// A [Problem] is read once into a [Reduction], the triangle R of √w·[1 X Y]. A
// [Model] is that triangle with the verdicts on its columns, and gives each response
// an [Estimate]. The data is read again only for residuals, or to refine what would
// otherwise lose digits, by Björck's corrected seminormal equations.
//
// Tall, well-conditioned data reaches R by its Gram matrix, and all other by
// Householder's fold; route.go has the rule. [Many] responses share one triangle of X.
//
// A gap is a NaN in the data. An observation is a row with no gap and a positive weight.
//
// # Shifts and origins
//
// The triangle has the ones even if the model has no intercept. They let every
// other column be held less one of its own values, its shift. That is exact for
// timestamps and the like, and changes only the first row of R.
//
// If the model's first column is all ones, that is its anchor. It absorbs the shifts, and
// the model keeps working with the shifted columns. A model without an anchor has to put
// the shifts back. A column's origin is what remains taken off it: its shift, or else 0.
//
// # Units
//
// A column whose squares would leave the range of a float64 is held divided by 2^e,
// and e is called its unit. What is said to be scaled is in those units; all else is
// in the caller's. The exported methods of a Model number the columns as the
// coefficients are numbered, with any intercept first.
package solver
