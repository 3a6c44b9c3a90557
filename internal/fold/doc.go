// Package fold folds rows into a small triangle R with Householder reflectors.
// Every factorization, fit, stream and search in qrfit rests on it.
//
// # The mathematics
//
// Rows arrive as a tile A that fits in the cache. Column j of the stack [R; A]
// is cleared below the diagonal by a reflector that touches one row of R:
//
//	H = I − β·u·uᵀ,  u = [d·eⱼ; v],  d = Rⱼⱼ − ρ,  β = −1/(ρ·d)
//
// where v is column j of A as it stands, and ρ = ∓√(Rⱼⱼ² + vᵀv) is the new Rⱼⱼ,
// signed so that d does not cancel. Leaving u unscaled means that v is never
// rewritten. Four reflectors form a panel, whose product I − U·Map·Uᵀ (the
// compact WY form) reaches the other columns in two matrix products.
//
// R starts with no rows. Until it is square, each panel first promotes the next
// four rows of the tile into R and rotates them into triangular shape. All
// steps are then orthogonal maps of the given rows alone, so that keeping them
// yields Q, and the work is LAPACK's 2mn² − 2n³/3.
//
// # Threads
//
// The rows are cut into leaves by the shape alone, and the leaves' triangles
// are merged pairwise. Within a leaf, a tile can follow the one before it at a
// distance of one panel. Neither changes the arithmetic.
//
// # Range
//
// Sums of squares are not guarded. Overflow, underflow and NaN all show in R,
// and only then is the data searched, scaled by powers of two and folded again.
package fold
