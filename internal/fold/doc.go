// Package fold folds rows into a small triangle R with Householder reflectors.
// Every factorization, fit, stream and search in qrfit rests on it.
//
// Rows arrive in tiles: up to a few hundred at a time, copied into column-major order.
//
// # Reflectors
//
// The comment of package householder has the mathematics and the terms: the ρ, d and β
// of a reflector, a panel of four and the rows that it promotes, a chain of tiles, and
// the leaves of the tree. The S of a panel is its Map here.
//
// # The Gram matrix
//
// The Cholesky factor of AᵀA is the same R, in half the flops but with larger errors.
// [Gram] sums it tile by tile, and [Triangle.Magnification] says whether it will do.
//
// # Range
//
// Sums of squares are not guarded. Overflow, underflow and NaN all show in R,
// and only then is the data searched, scaled by powers of two and folded again.
package fold
