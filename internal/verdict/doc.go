// Package verdict holds the yes-or-no decisions of a regression: which columns
// depend on the others, whether they span a constant, and whether a fit is
// perfect. Every fit, stream, window, screen and search asks here, and
// takes from here the R² and the likelihood that rest on the answers.
//
// # Relations
//
// Each decision is about one column written in terms of others, xⱼ = Σ cₖ·xₖ + r,
// and asks whether the remainder r is only rounding. The yardstick is the bulk
// ‖xⱼ‖ + Σ |cₖ|·‖xₖ‖, the size of what had to cancel, so no verdict depends on units.
//
// A small remainder shows that some column of the relation is redundant, but not
// which. It is the last one, unless the others are so nearly collinear that their
// terms dwarf it. Then the one with the largest term goes instead, as in the
// exchanges of a strong rank-revealing QR (Gu and Eisenstat, 1996).
package verdict
