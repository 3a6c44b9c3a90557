package dist

import "math"

// nearNormalDF is the fewest degrees of freedom for which nearNormalTail
// reaches full precision.
const nearNormalDF = 20

// sinhSeries holds the coefficients of v², v⁴, … in √((v/2)/sinh(v/2)).
var sinhSeries = [...]float64{
	-0.020833333333333332, 0.000390625, -7.879670965608466e-06,
	1.6967665791721782e-07, -3.805064191721906e-09, 8.748377596315407e-11,
	-2.044523359411974e-12, 4.833351797967704e-14, -1.152434101767386e-15,
	2.76605204359937e-17, -6.67428195089166e-19,
}

// nearNormalTail returns P(T > t) for 0 ≤ t ≤ √df, several times faster than
// the continued fraction.
//
// With n = df/2 - 1/4 and w = log(1 + t²/df), the tail is proportional to the
// integral of exp(-nv)/√v · √((v/2)/sinh(v/2)) from w to ∞. Integrating the
// series by parts turns each term into whole·erfc(√(nw)) + edge·exp(-nw)·√(nw/π).
// At w = 0 only the first part is left, so its sum is the normalizing constant.
func nearNormalTail(t, df float64) float64 {
	n, w := df/2-0.25, math.Log1p(t*t/df)
	h := 1 / n
	whole, edge, power, k := 1.0, 0.0, h, 0.5
	wholeSum, edgeSum := 1.0, 0.0
	for _, c := range &sinhSeries {
		first, second := k*h, (k+1)*h // two integrations for each power of v²
		whole *= first * second
		edge = edge*(first*second) + power*(second+w)
		wholeSum += c * whole
		edgeSum += c * edge
		if math.Abs(c)*(whole+edge*n*w) < 1e-15 {
			break
		}
		power, k = power*(w*w), k+2
	}
	z := math.Sqrt(n * w)
	return (math.Erfc(z) + edgeSum/wholeSum*z*math.Exp(-n*w)*(1/math.SqrtPi)) / 2
}
