package screen

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A variable is a column of numbers or of level codes, with NaN in its gaps and
// no infinity. It is only read.
type variable struct {
	values []float64
	levels int // above every code, or 0 for numbers
}

// read returns the variables of the term that starts at a column.
func (s *job) read(first int) ([]variable, error) {
	columns := s.terms[first]
	if len(columns) > 1 {
		if category, ok := s.decodeDummies(columns); ok {
			return []variable{category}, nil
		}
	} else {
		columns = []int{first}
	}
	variables := make([]variable, len(columns))
	for k, j := range columns {
		v := &variables[k]
		v.values = s.X.Col(j)
		if fold.HoldsInf(v.values) {
			return nil, s.FirstBadValue()
		}
		for i := 0; s.coded[j] && i < len(v.values); i++ {
			const spare = 1 << 20 // levels beyond one for each row
			if code := v.values[i]; code >= 0 && code == math.Floor(code) && code < float64(len(s.y)+spare) {
				v.levels = max(v.levels, int(code)+1)
			} else if !math.IsNaN(code) {
				return nil, fmt.Errorf("%w: row %d of column %d holds %v, which is no level code", mat.ErrOption, i, j, code)
			}
		}
		if v.levels <= 2 { // the codes are their own dummy
			v.levels = 0
		}
	}
	return variables, nil
}

// decodeDummies returns the category whose levels from 1 on have these columns for
// their dummies, if there is one.
func (s *job) decodeDummies(columns []int) (category variable, ok bool) {
	x, rowStride, colStride := s.X.Raw()
	codes, band := make([]float64, len(s.y)), 16 // rows whose cache lines serve several columns
	if rowStride == 1 {
		band = len(codes)
	}
	for top := 0; top < len(codes); top += band {
		part := codes[top:min(top+band, len(codes))]
		for k, j := range columns {
			from := x[top*rowStride+j*colStride:]
			for i := range part {
				switch v := from[i*rowStride]; {
				case v == 0:
				case math.IsNaN(v) || v == 1 && !(part[i] > 0):
					part[i] += v * float64(k+1)
				default:
					return variable{}, false
				}
			}
		}
	}
	return variable{codes, len(columns) + 1}, true
}

// observed returns y with a gap wherever a variable has one, in the memory of old.
func (s *job) observed(old []float64, variables []variable) []float64 {
	y := append(old[:0], s.y...)
	for _, v := range variables {
		asm.Axpy(0, v.values, y)
	}
	return y
}

// count returns the number of observations, if y has the gaps of all the variables.
func (s *job) count(y []float64) int64 {
	o, _ := s.problem(new([]float64), nil, y).Observe() // the values have been checked
	return o.N
}

// problem lays out the variables and y in room, with a dummy for each level but the
// first. The gaps of a category must be in y.
func (s *job) problem(room *[]float64, variables []variable, y []float64) *solver.Problem {
	rows, cols := len(y), 0
	for _, v := range variables {
		cols += max(v.levels-1, 1)
	}
	*room = scratch.Zeros(*room, rows*(cols+1))
	next := *room
	for _, v := range variables {
		if v.levels == 0 {
			next = next[copy(next, v.values):]
			continue
		}
		for i, code := range v.values {
			if code > 0 {
				next[(int(code)-1)*rows+i] = 1
			}
		}
		next = next[(v.levels-1)*rows:]
	}
	copy(next, y)
	p := *s.Problem
	p.X, p.Y = *mat.NewDenseColMajor(rows, cols, (*room)[:rows*cols]), *mat.NewDenseColMajor(rows, 1, next)
	return &p
}
