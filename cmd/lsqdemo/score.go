package main

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// A score compares predictions with the responses that were observed. Every row counts alike.
type score struct {
	n, intervals, covered int
	origin                float64 // the first response, so that an offset costs no digits
	mean, spread          float64 // of the responses about the origin, by Welford's method
	squaredErrors         float64
}

func (s *score) add(y float64, p stats.Prediction) {
	if !finite(y - p.Value) {
		return
	}
	if s.n++; s.n == 1 {
		s.origin = y
	}
	step := y - s.origin - s.mean
	s.mean += step / float64(s.n)
	s.spread += step * (y - s.origin - s.mean)
	s.squaredErrors += (y - p.Value) * (y - p.Value)
	if finite(p.Upper - p.Lower) {
		s.intervals++
		if p.Lower <= y && y <= p.Upper {
			s.covered++
		}
	}
}

type scoreReport struct {
	N        int    `json:"n"`
	RMSE     number `json:"rmse"`
	R2       number `json:"r2"`
	Coverage number `json:"coverage"`
}

// report returns nil if no row had both a response and a prediction.
func (s *score) report() *scoreReport {
	if s.n == 0 {
		return nil
	}
	r := &scoreReport{s.n, number(math.Sqrt(s.squaredErrors / float64(s.n))), number(math.NaN()), number(s.covered) / number(s.intervals)}
	if s.spread > 0 {
		r.R2 = number(1 - s.squaredErrors/s.spread)
	}
	return r
}

func (r *scoreReport) describe(response string, level float64) string {
	text := fmt.Sprintf("Against %q on %s: RMSE %.6g", response, plain.Count(r.N, "row"), r.RMSE)
	if finite(float64(r.R2)) {
		text += fmt.Sprintf(", R² %.4f", r.R2)
	}
	if finite(float64(r.Coverage)) {
		text += fmt.Sprintf(", and the %.12g%% prediction intervals cover %.1f%%", 100*level, 100*r.Coverage)
	}
	return text + "."
}
