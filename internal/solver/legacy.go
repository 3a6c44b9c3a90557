package solver

import "github.com/qrfit/qrfit/internal/verdict"

// Roundoff is that of package verdict.
const Roundoff = verdict.Roundoff

// Totals are a reduction.
type Totals struct{ Reduction }
