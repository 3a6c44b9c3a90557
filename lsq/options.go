package lsq

import (
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/parallel"
)

// An Option adjusts one call. The zero Option does nothing.
type Option func(*job) option.Kind

// Weights minimizes Σ w[i]·(y[i] − x[i]·b)². A row of weight 0 is no
// observation, and a negative weight is an error.
func Weights(w []float64) Option {
	return func(j *job) option.Kind {
		j.data.Weights = w
		if w == nil {
			return 0
		}
		return option.Weights
	}
}

// Threads limits a call to n threads. By default, or if n < 1, the limit is
// GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option {
	return func(j *job) option.Kind { j.data.Threads = parallel.Limit(n); return option.Threads }
}

// MinNorm picks the shortest of the solutions when there are many, because
// columns are aliased or outnumber the rows. It is the answer of the
// pseudo-inverse, and of numpy.linalg.lstsq.
func MinNorm() Option { return func(*job) option.Kind { return option.MinNorm } }

// Ridge adds Σ penalties[j]·b[j]² to what is minimized, with a penalty for each
// column. One of 0 leaves its column free, as the ones should be. The columns are not
// scaled first, and a [Solution]'s ResidualNorm leaves the penalties out.
func Ridge(penalties []float64) Option {
	return func(j *job) option.Kind { j.data.Penalties = penalties; return option.Ridge }
}
