package solver

import (
	"math"
	"slices"
	"sync"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A sieve is the fold.Source of some runs, less the tiles that hold outliers. One row far
// out in several columns makes them look alike, and a sample misses it. Its tile is kept
// out of the Gram matrix and folded in afterwards, which adds only the errors of a fold.
type sieve struct {
	runs
	limit float64 // on the squares of a tile

	lock sync.Mutex
	held [][2]int // the first row and the height of each tile beyond it
}

var idleSieves scratch.Pool[sieve]

func (s *sieve) release() {
	*s = sieve{}
	idleSieves.Put(s)
}

// setOutlierLimit puts the limit far above the squares that a sample predicts for all the rows.
func (s *sieve) setOutlierLimit(sample *gram.Matrix) {
	const margin = 100
	rows, cols := s.src.Dims()
	if s.src.Weights != nil { // a tile's squares are taken before its weights
		s.limit = math.Inf(1)
		return
	}
	for j := range cols {
		s.limit += sample.Squares(j)
	}
	s.limit *= margin * float64(rows) / float64(sample.N)
}

func (s *sieve) Load(tile *fold.Tile, first int) (observations int) {
	observations = s.runs.Load(tile, first)
	if !(tile.Squares > s.limit) {
		return observations
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.held = append(s.held, [2]int{first, tile.Rows})
	tile.Cols = 0 // so that fold.Gram adds nothing
	return 0
}

// foldHeld adds the tiles that were held back to r. It reports false if one is out of range.
func (s *sieve) foldHeld(r *Reduction) bool {
	r.outliers = len(s.held) > 0
	slices.SortFunc(s.held, func(a, b [2]int) int { return a[0] - b[0] })
	s.trial = nil
	for _, tile := range s.held {
		if !r.Triangle.Continue(stretch{&s.runs, tile[0], tile[1]}) {
			return false
		}
	}
	return true
}

// A stretch is some rows of a source.
type stretch struct {
	fold.Source
	first, rows int
}

func (s stretch) Dims() (rows, cols int) {
	_, cols = s.Source.Dims()
	return s.rows, cols
}

func (s stretch) Load(tile *fold.Tile, first int) int { return s.Source.Load(tile, s.first+first) }
