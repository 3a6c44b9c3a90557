package stats

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
)

// relations give each aliased column in terms of the kept ones. A row can be
// estimated if it misses each by so little that the column would still have
// been aliased with that row among the data.
type relations struct {
	combinations []float64 // end to end
	tolerance    []float64 // for the miss of any row
	growth       []float64 // for the miss of a far row, over the length of its coordinates
}

func (a *analysis) keepRelations(s *solution) {
	m, r := &a.model, &s.relations
	aliased := m.AppendAliased(nil, a.first())
	if aliased == nil {
		return
	}
	for k := range aliased {
		aliased[k] += a.first()
	}
	r.combinations, r.growth = m.Relations(aliased, a.threads)
	root := m.Raw[0] / math.Sqrt(float64(m.N)) // of the mean weight
	if a.weighted {
		root /= 100 // leaves few rows to check one by one
	}
	r.tolerance = make([]float64, len(aliased))
	for k := range r.growth {
		r.growth[k] *= 2 * fold.RankTolerance
		r.tolerance[k] = r.growth[k] / root
	}
	a.admitLightRows(s, fold.Ldexp(root, s.weightUnit))
}

// admitLightRows widens the tolerances for observations whose √w is below root,
// since the rank test bounds only their weighted misses.
func (a *analysis) admitLightRows(s *solution, root float64) {
	if a.weights == nil {
		return
	}
	columns := *s
	columns.powers = nil // the data holds them already
	p := columns.point()
	defer p.release()
	data, rowStride, colStride := a.data.X.Raw()
	for i, w := range a.weights {
		if w <= root*root && a.data.Usable(i) && p.load(data[i*rowStride:], colStride) {
			for k, tolerance := range s.relations.tolerance {
				s.relations.tolerance[k] = max(tolerance, 2*p.miss(k))
			}
		}
	}
}

// miss returns how far the point is from relation k.
func (p *point) miss(k int) float64 {
	rank := p.rank()
	miss := p.terms[rank+k].Hi
	for i, c := range p.relations.combinations[k*rank:][:rank] {
		miss -= float64(c * p.terms[i].Hi)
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
