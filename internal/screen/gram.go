package screen

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A gram holds the upper triangle of the products of the basis, then of the
// candidate, then of the base's residual.
type gram struct {
	data, coef []float64
	diagonal   []float64 // the squares that went into each vector's products, which set their rounding
	side       int
}

func (g *gram) row(a int) []float64 { return g.data[a*g.side:][:g.side] }

// eliminate leaves on each diagonal what the vectors before it do not explain.
func (g *gram) eliminate() {
	for a := range g.side {
		pivot := g.row(a)
		for b := a + 1; b < g.side; b++ {
			factor, row := pivot[b]/pivot[a], g.row(b)[b:]
			for k, v := range pivot[b:] {
				row[k] -= factor * v
			}
		}
	}
}

// regress returns the coefficients of vector j on those before it, and the
// squares of the terms that cancel to leave its diagonal.
func (g *gram) regress(j int) (coef []float64, terms float64) {
	g.coef, terms = scratch.Zeros(g.coef, j), g.diagonal[j]
	for a := j - 1; a >= 0; a-- {
		row := g.row(a)
		g.coef[a] = (row[j] - asm.Dot(row[a+1:j], g.coef[a+1:])) / row[a]
		terms += g.coef[a] * g.diagonal[a] * g.coef[a]
	}
	return g.coef, terms
}
