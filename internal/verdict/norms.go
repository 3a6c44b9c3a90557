package verdict

import "math"

const (
	// Roundoff is the largest relative error of rounding to float64.
	Roundoff = 0x1p-53
	// ArithmeticError bounds the relative error that a Householder QR leaves in a column.
	ArithmeticError = 32 * Roundoff
)

// Norms are the Euclidean norms of one weighted column.
type Norms struct {
	Raw        float64 // as given
	Centred    float64 // about its mean
	Shifted    float64 // less its shift; 0 for the ones, which are exact
	Data       float64 // what the rounding of its values scales with: Raw, with the mean discounted
	Arithmetic float64 // what the rounding of the factorization scales with
	Ones       bool    // it is the model's intercept, which is exact and always kept
}

// Measure sets the norms of a column from a triangle R of the ones and the shifted columns.
// Top is its element in row 0, offset is R₀₀ times its shift, and centred is its norm below
// row 0. The ones count as zeros with a shift of 1. Without an intercept the shift is
// put back, and adds to the errors of the arithmetic. For the discount, see [Discount].
func (n *Norms) Measure(top, offset, centred, discount float64, intercept bool) {
	mean, squares := top+offset, centred*centred
	n.Raw, n.Centred, n.Shifted, n.Ones = math.Sqrt(mean*mean+squares), centred, math.Sqrt(top*top+squares), false
	n.Data = n.Raw
	if discount < 1 {
		n.Data = math.Hypot(discount*mean, centred)
	}
	n.Arithmetic = n.Shifted
	if !intercept {
		n.Arithmetic = max(n.Shifted, n.Data)
	}
}

// NoDiscount is the [Discount] of equal weights.
const NoDiscount = 1

// Discount returns the factor for a column's mean that brings it from the average
// weight down to about the typical one, their geometric mean. A very heavy row
// inflates every mean, but is fitted so closely that its rounding reaches no
// remainder. The n weights add up to (ones·2^exp)², and their logarithms to logWeights.
func Discount(ones float64, exp int, n int64, logWeights float64) float64 {
	rootOfTypical := math.Exp(logWeights/float64(2*n) - float64(exp)*math.Ln2)
	return min(1, 2*rootOfTypical*math.Sqrt(float64(n))/math.Abs(ones))
}

// Constant reports whether the column varies by no more than its rounding.
func (n *Norms) Constant() bool { return n.Centred <= 2*Roundoff*n.Data }

// Size is the column's share of a bulk, for each unit of its coefficient. An
// unlucky shift adds to it.
func (n *Norms) Size() float64 { return max(n.Data, n.Arithmetic) }
