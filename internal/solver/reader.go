package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// Constant vectors as long as any tile.
var (
	zeros [fold.MaxTileRows]float64
	ones  = func() (v [fold.MaxTileRows]float64) {
		for i := range v {
			v[i] = 1
		}
		return v
	}()
)

// A reader is the fold.Source of √w·[1, X − shift, Y − shift].
type reader struct {
	Problem
	shift     []float64
	weightExp int // weights are divided by 4^weightExp
}

var idleReaders scratch.Pool[reader]

func newReader(p *Problem, shift []float64, weightExp int) *reader {
	r := idleReaders.Get()
	r.Problem = *p
	r.shift, r.weightExp = shift, weightExp
	return r
}

func (r *reader) release() {
	*r = reader{} // a pool must not keep the caller's data alive
	idleReaders.Put(r)
}

// Load fills a tile. A value that must be refused leaves NaN in it.
func (r *reader) Load(tile *fold.Tile, first int) (observations int) {
	tile.Abandoned = r.Cancelled() != nil
	if tile.Abandoned {
		return 0
	}
	r.loadUnweighted(tile, first, r.shift)
	if r.Weights == nil && (!r.SkipMissing || tile.Complete()) {
		return tile.Rows
	}
	roots := tile.Column(0)
	observations = r.rowFactors(roots, tile, first)
	if observations < tile.Rows && r.hidesBadValue(tile, first) {
		roots[0] = math.NaN()
		return 0
	}
	for j := 1; j < tile.Cols && (r.Weights != nil || observations < tile.Rows); j++ {
		asm.Weigh(tile.Column(j), roots)
	}
	return observations
}

// loadUnweighted fills a tile and leaves its gaps.
func (r *reader) loadUnweighted(tile *fold.Tile, first int, shift []float64) {
	_, predictors := r.X.Dims()
	var xShift, yShift []float64
	if shift != nil {
		xShift, yShift = shift[1:], shift[1+predictors:]
	}
	copy(tile.Column(0), ones[:])
	tile.Load(1, &r.X, first, xShift)
	tile.Load(1+predictors, &r.Y, first, yShift)
}

// hidesBadValue reports whether dropping rows of a tile would cover up an error.
func (r *reader) hidesBadValue(tile *fold.Tile, first int) bool {
	if !r.SkipMissing && !fold.Finite(r.weights(first, tile.Rows)) {
		return true
	}
	for j := 1; j < tile.Cols; j++ {
		if r.refuses(tile.Column(j)) {
			return true
		}
	}
	return false
}

// refuses reports whether some of the values are an error.
func (p *Problem) refuses(values []float64) bool {
	return p.SkipMissing && fold.HoldsInf(values) || !p.SkipMissing && !fold.Finite(values)
}
