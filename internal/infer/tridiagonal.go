package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
)

// A tridiagonal is a symmetric, positive definite matrix T of that shape.
type tridiagonal struct {
	diagonal   []float64
	offSquares []float64 // the squares of the off-diagonal
}

// reduce appends the tridiagonal form of a symmetric matrix of order len(w), by Householder's
// method from the last row up. A is its lower triangle, row after row. It spoils a and w.
func (t *tridiagonal) reduce(a, w []float64) {
	for k := len(w) - 1; k > 0; k-- {
		v, squares := a[k*(k+1)/2:][:k], 0.0
		for _, x := range v {
			squares += x * x
		}
		t.diagonal, t.offSquares = append(t.diagonal, a[k*(k+3)/2]), append(t.offSquares, squares)
		if k == 1 || squares < 0x1p-900 { // nothing to clear, or nothing that counts
			continue
		}
		length := math.Copysign(math.Sqrt(squares), v[k-1])
		tau := 1 / (squares + length*v[k-1])
		v[k-1] += length
		w, form := w[:k], 0.0 // H·A·H = A − v·wᵀ − w·vᵀ, for H = I − τ·v·vᵀ
		for i, vi := range v {
			row, sum := a[i*(i+1)/2:][:i+1], 0.0
			for j, x := range row[:i] {
				sum, w[j] = sum+x*v[j], w[j]+x*vi
			}
			w[i] = sum + row[i]*vi
			form += vi * (sum + w[i])
		}
		form *= tau / 2
		for i, vi := range v {
			w[i] = tau * (w[i] - form*vi)
			row := a[i*(i+1)/2:][:i+1]
			for j := range row {
				row[j] -= vi*w[j] + w[i]*v[j]
			}
		}
	}
	t.diagonal = append(t.diagonal, a[0])
}

// largestEigenvalue is Laguerre's iteration on the characteristic polynomial of T.
// From above, it falls to the largest root.
func (t *tridiagonal) largestEigenvalue() float64 {
	n, unit := float64(len(t.diagonal)), t.upperBound()
	for x, scale := 1.0, 1/unit; ; {
		p, dp, ddp := t.characteristic(x, scale)
		if !(p > 0) {
			return x * unit
		}
		spread := (n-1)*dp*dp - (1-1e-13)*n*p*ddp // errs high, so that close roots are not overshot
		step := n * p / (dp + math.Sqrt(max((n-1)*spread, 0)))
		crowding := p * ddp / (dp * dp) // falls to 0 near a simple root
		x -= step
		if !(step*crowding*crowding > 1e-15*x) {
			return x * unit
		}
	}
}

// upperBound is that of Wolkowicz and Styan: no eigenvalue lies more than √(n−1) standard
// deviations above their mean.
func (t *tridiagonal) upperBound() float64 {
	share, mean, squares := 1/float64(len(t.diagonal)), 0.0, 0.0
	for _, d := range t.diagonal {
		mean += d * share
	}
	for _, d := range t.diagonal {
		squares += (d - mean) * (d - mean)
	}
	for _, b := range t.offSquares {
		squares += 2 * b
	}
	return mean + math.Sqrt(squares*(1-share))
}

// characteristic returns a positive multiple of det(x·I − scale·T) and of its first two
// derivatives, by the three-term recurrence. P is not positive if x is below any root.
func (t *tridiagonal) characteristic(x, scale float64) (p, dp, ddp float64) {
	var oldP, oldDP, oldDDP, offSquare float64
	p = 1
	for i, diagonal := range t.diagonal {
		if i > 0 {
			offSquare = t.offSquares[i-1] * scale * scale
		}
		gap := x - diagonal*scale
		ddp, oldDDP = gap*ddp+2*dp-offSquare*oldDDP, ddp
		dp, oldDP = gap*dp+p-offSquare*oldDP, dp
		p, oldP = gap*p-offSquare*oldP, p
		if !(p > 0) {
			break
		}
		if !fold.Moderate(p) {
			p, dp, ddp, oldP, oldDP, oldDDP = 1, dp/p, ddp/p, oldP/p, oldDP/p, oldDDP/p
		}
	}
	return p, dp, ddp
}
