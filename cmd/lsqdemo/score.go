package main

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// A score compares predictions with the responses that were observed. Every row counts alike.
type score struct {
	origin             float64         // the first response, so that an offset costs no digits
	responses          numeric.Moments // about the origin
	squaredErrors      float64
	intervals, covered int
}

func (s *score) add(y float64, p stats.Prediction) {
	if !numeric.Finite(y - p.Value) {
		return
	}
	if s.responses.N == 0 {
		s.origin = y
	}
	s.responses.Add(y - s.origin)
	s.squaredErrors += (y - p.Value) * (y - p.Value)
	if numeric.Finite(p.Upper - p.Lower) {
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
	n := s.responses.N
	if n == 0 {
		return nil
	}
	r := &scoreReport{n, number(math.Sqrt(s.squaredErrors / float64(n))), number(math.NaN()), number(s.covered) / number(s.intervals)}
	if s.responses.Squares > 0 {
		r.R2 = number(1 - s.squaredErrors/s.responses.Squares)
	}
	return r
}

func (r *scoreReport) describe(response string, level float64) string {
	text := fmt.Sprintf("Against %q on %s: RMSE %.6g", response, plain.Count(r.N, "row"), r.RMSE)
	if numeric.Finite(float64(r.R2)) {
		text += fmt.Sprintf(", R² %.4f", r.R2)
	}
	if numeric.Finite(float64(r.Coverage)) {
		text += fmt.Sprintf(", and the %.12g%% prediction intervals cover %.1f%%", 100*level, 100*r.Coverage)
	}
	return text + "."
}
