// Package search chooses the terms of a regression, stepwise or exhaustively.
//
// # The tableau
//
// A search works on the coordinates of [1 X y] in an orthonormal basis, whose
// first vectors span the current model. A column enters by a reflector and
// leaves by rotations, so no model is refitted and XᵀX is never formed. Columns
// are numbered as in package solver: 0 is the ones, X starts at 1.
//
// The folded triangle is such a tableau. But a few steps among many columns need
// only a few of its rows, so the basis can also start as the ones and y alone
// and grow on demand. Of the part of a column outside it, only the length
// matters, because the residual lies inside. A column joins the basis when it
// comes up for entry, together with its nearest rivals, and one pass over the
// data then serves a dozen steps. If the passes come to cost more than the fold,
// the search folds after all.
//
// # Bounds and trials
//
// Cheap formulas, which may lose digits, serve only as bounds. Every model that
// they cannot rule out is tried on a copy of its own columns, and that trial
// decides its rank, its residual, and how much of the residual is rounding.
// Two models too close to call by that are contrasted, starting from what they share.
package search
