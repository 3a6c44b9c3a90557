package asm

import "github.com/qrfit/qrfit/internal/wide"

// AxpyWide adds a·x to the vector hi + lo in doubled precision: hi gets the
// rounded sums, and lo their errors.
func AxpyWide(a float64, x, hi, lo []float64) {
	mustMatch(x, hi)
	mustMatch(x, lo)
	n := inRuns(len(x), func(i, j int) { active.axpyWide(a, x[i:j], hi[i:j], lo[i:j]) })
	axpyWideGo(a, x[n:], hi[n:], lo[n:])
}

func axpyWideGo(a float64, x, hi, lo []float64) {
	for i, v := range x {
		hi[i], lo[i] = addProduct(hi[i], lo[i], a, v)
	}
}

func addProduct(hi, lo, x, y float64) (float64, float64) {
	product := wide.Product(x, y)
	sum := wide.Sum(hi, product.Hi)
	return sum.Hi, lo + (sum.Lo + product.Lo)
}

// A WideSum is a running sum in doubled precision. Its zero value is 0.
type WideSum struct{ hi, lo [Lanes]float64 }

// AddDot adds Σ x[i]·(hi[i] + lo[i]), where lo is within rounding of hi.
func (s *WideSum) AddDot(x, hi, lo []float64) {
	mustMatch(x, hi)
	mustMatch(x, lo)
	n := inRuns(len(x), func(i, j int) { active.dotWide(x[i:j], hi[i:j], lo[i:j], s) })
	dotWideGo(x[n:], hi[n:], lo[n:], s)
}

func dotWideGo(x, hi, lo []float64, sum *WideSum) {
	h, l := sum.hi[0], sum.lo[0]
	for i, v := range x {
		h, l = addProduct(h, l+v*lo[i], v, hi[i])
	}
	sum.hi[0], sum.lo[0] = h, l
}

// Value returns the sum rounded to a float64, and what that leaves.
func (s *WideSum) Value() (hi, lo float64) {
	for i := range Lanes {
		sum := wide.Sum(hi, s.hi[i])
		hi, lo = sum.Hi, lo+(sum.Lo+s.lo[i])
	}
	sum := wide.Sum(hi, lo)
	return sum.Hi, sum.Lo
}
