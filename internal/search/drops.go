package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
)

func (s *Search) bestDrop() (*move, error) {
	c, t := s.newContest(true), s.model
	coef := slices.Clone(t.coef)
	distances := t.distances(func() bool { return s.Context.Err() != nil })
	if err := s.Context.Err(); err != nil {
		return nil, err
	}
	replaceable := t.replaceable(distances)
	var drops offers
	var places []int
	for _, term := range slices.Backward(s.members) {
		if s.Terms[term].Forced {
			continue
		}
		sure := true
		places = places[:0]
		for _, column := range s.Terms[term].Columns {
			if j := t.place(column); j < t.rank {
				places, sure = append(places, j), sure && !replaceable[j]
			}
		}
		rank, loss := t.rank-len(places), 0.99*t.dual.loss(places, coef, distances)
		left, low := math.Hypot(c.from.residual, loss)-2*c.from.slack, math.Inf(-1)
		if left <= c.from.floor {
			left = 0
		}
		if sure && rank < t.rank {
			low = c.score(rank, left)
		}
		drops = append(drops, offer{term, low})
	}
	slices.SortStableFunc(drops, func(a, b offer) int { return cmp.Compare(a.bound, b.bound) })
	for _, o := range drops {
		c.try(o.term, o.bound)
	}
	return c.winner()
}

// replaceable marks the model's columns for which an aliased one might stand in.
func (t *tableau) replaceable(distances []float64) []bool {
	marks := make([]bool, t.rank)
	for _, column := range t.aliased {
		for j, c := range t.regress(t.place(column), t.rank) {
			marks[j] = marks[j] || math.Abs(c)*distances[j] > fold.RankTolerance/4*t.raw[column]
		}
	}
	return marks
}
