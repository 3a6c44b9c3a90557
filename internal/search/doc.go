// Package search chooses the terms of a regression: stepwise (Efroymson, 1960), or
// exhaustively by branch and bound (Furnival and Wilson, 1974).
//
// # The tableau
//
// A tableau holds the coordinates of columns of [1 X y] in an orthonormal basis whose
// first vectors span the current model. A column enters by a Householder reflector
// and leaves by Givens rotations, as in Miller's AS 274. Columns are numbered as in
// package solver: 0 is the ones, X starts at 1.
//
// # Bounds and trials
//
// Cheap formulas, which may lose digits, serve only as bounds. A model that they
// cannot rule out gets a trial: a tableau of its own columns, on which package verdict
// decides its rank and whether it is perfect. Two models whose residuals are within
// rounding of each other are compared again, starting from the columns that they share.
//
// # Two engines
//
// The triangle of all the columns is a tableau, and a trial copies a few of them.
//
// With gaps there is no such triangle, since each move uses the rows that are complete
// in its larger model. In the row engine a trial factors those rows of its own columns, and
// the bounds come from the products of the model's columns with all the others, less each
// candidate's missing rows (see package gappy). That is also the faster way to take a few
// steps among many complete columns, until it has cost as much as the triangle.
//
// # Reading order
//
//   - The tableau: tableau.go, update.go, fit.go and criterion.go.
//   - Stepwise: stepwise.go and moves.go, with the bounds in additions.go, drops.go and
//     inverse.go, and the start in read.go, cost.go and backward.go.
//   - The row engine: rows.go, products.go, pass.go, projection.go and gains.go.
//   - Best subsets: subsets.go, tree.go, node.go and incumbents.go, with the bounds in
//     losses.go, scan.go and circuit.go.
package search
