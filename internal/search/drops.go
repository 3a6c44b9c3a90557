package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/verdict"
)

func (s *Search) bestDrop() (*move, error) {
	c, t := s.newContest(true), s.model
	coef := slices.Clone(t.coef) // those of the current fit
	distances := t.distances(s.cancelled)
	if err := s.Context.Err(); err != nil {
		return nil, err
	}
	replaceable, needed := t.replaceable(distances), s.needed(s.members)
	var drops []candidate
	var places []int
	for _, term := range slices.Backward(s.members) {
		if s.Terms[term].forced || needed[term] {
			continue
		}
		bounded := true
		places = places[:0]
		for _, column := range s.Terms[term].Columns {
			if j := t.place(column); j < t.rank {
				places, bounded = append(places, j), bounded && !replaceable[j]
			}
		}
		low := math.Inf(-1)
		if bounded && len(places) > 0 {
			loss := 0.99 * t.inverse.loss(places, coef, distances)
			left := c.current.zeroIfPerfect(math.Hypot(c.current.residual, loss) - 2*c.current.rounding)
			low = c.score(c.current, t.rank-len(places), left)
		}
		drops = append(drops, candidate{term, low})
	}
	return c.winner(drops)
}

// replaceable marks the model's columns for which an aliased one might stand in.
func (t *tableau) replaceable(distances []float64) []bool {
	marks := make([]bool, t.rank)
	for _, column := range t.aliased {
		least := verdict.RankTolerance / 4 * t.norms(column).Size()
		for j, c := range t.regress(t.place(column), t.rank) {
			marks[j] = marks[j] || math.Abs(c)*distances[j] > least
		}
	}
	return marks
}
