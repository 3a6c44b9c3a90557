package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/verdict"
)

// relations give each aliased column in terms of the kept ones. A row is estimable
// if it misses each by so little that the column would still have been aliased with
// that row among the data.
type relations struct {
	combinations []float64 // end to end
	tolerance    []float64 // for the miss of any row
	growth       []float64 // for the miss of a far row, over the length of its coordinates
}

func (r *Regression) keepRelations() {
	m, s := r.model, r.solution
	if m.Rank() == m.Width() {
		return
	}
	combinations, growth := m.Relations()
	ones, _ := m.Weights()
	root := ones / math.Sqrt(float64(m.N())) // of the mean weight
	if m.Weighted() {
		root /= 100 // leaves few rows to check one by one
	}
	s.relations = relations{combinations, make([]float64, len(growth)), growth}
	for k := range growth {
		growth[k] *= 2 * verdict.RankTolerance
		s.relations.tolerance[k] = growth[k] / root
	}
	r.admitLightRows(fold.Ldexp(root, s.weightUnit))
}

// admitLightRows widens the tolerances for observations whose √w is below root,
// since the rank rule bounds only their weighted misses.
func (r *Regression) admitLightRows(root float64) {
	data, columns := r.model.Data(), *r.solution
	columns.polynomial = false // the data holds the powers already
	p := columns.point()
	defer p.release()
	x, rowStride, colStride := data.X.Raw()
	for i, w := range data.Weights {
		if w <= root*root && data.Usable(i) && p.load(x[i*rowStride:], colStride) {
			for k, tolerance := range p.relations.tolerance {
				p.relations.tolerance[k] = max(tolerance, 2*p.miss(k))
			}
		}
	}
}

// miss returns how far the point is from relation k.
func (p *point) miss(k int) float64 {
	rank := p.rank()
	miss := p.terms[rank+k].Hi
	for i, c := range p.relations.combinations[k*rank:][:rank] {
		miss -= c * p.terms[i].Hi
	}
	return math.Abs(miss)
}

func (p *point) estimable() bool {
	length := -1.0
	for k, tolerance := range p.relations.tolerance {
		miss := p.miss(k)
		if miss <= tolerance {
			continue
		}
		if length < 0 {
			length = p.locate()
		}
		if !(miss <= length*p.relations.growth[k]) {
			return false
		}
	}
	return true
}
