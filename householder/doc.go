// Package householder computes QR factorizations with blocked Householder
// reflectors.
//
// [Factor] writes an m × n matrix of any shape as A = Q·R and keeps both. Q takes
// about the memory of A, and is applied without being formed. A [Triangle] keeps R
// alone, and so takes any number of rows in constant memory.
//
// Neither pivots. For least squares that copes with dependent columns and refines
// its answer, use package lsq.
//
// # Reflectors
//
// The rows are read once, in tiles that fit in the cache, and each tile T is folded
// into the R of those before it. Column j of the stack [R; T] is cleared below the
// diagonal by a reflector that touches one row of R:
//
//	H = I − β·u·uᵀ,  u = [d·eⱼ; v],  d = Rⱼⱼ − ρ,  β = −1/(ρ·d)
//
// where v is column j of T as it stands, and ρ = ∓√(Rⱼⱼ² + vᵀv) is the new Rⱼⱼ,
// signed so that d does not cancel. Leaving u unscaled means that v is never
// rewritten. Four reflectors form a panel. Their product is I − U·S·Uᵀ with S
// triangular, the compact WY form of Schreiber and Van Loan, and reaches the other
// columns in two matrix products.
//
// R starts with no rows. Until it is square, each panel first promotes the next four
// rows of the tile into R, where Givens rotations make them triangular. Every step is
// then an orthogonal map of the given rows alone, so that the steps together are Qᵀ,
// and the work is LAPACK's 2mn² − 2n³/3 for m ≥ n. The method is backward stable by
// columns: R is exact for an A whose every column has moved by a few roundoffs of
// its own norm.
//
// # TSQR
//
// This is the tall and skinny QR of Demmel, Grigori, Hoemmen and Langou. Factor uses
// its flat tree, a chain of tiles, where threads follow each other at a distance of
// one panel. A Triangle cuts the rows into leaves, folds each as a chain, and merges
// their triangles in a binary tree. The cuts depend on the shape alone, so the number
// of threads changes no bit of a result.
//
// # Range
//
// A column whose squares would overflow or underflow is held divided by a power of
// two, as is such a column of a right side, and only results are scaled back. So any
// finite input will do. A product, solution or inverse that is too large for a float64
// is [mat.ErrNotFinite], and what is too small rounds towards 0 as in any arithmetic.
package householder
