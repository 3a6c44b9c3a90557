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

// report returns the score for JSON and in words, once some row has had a response and a prediction.
func (s *score) report(response string, level float64) (jsonObject, string) {
	n := s.responses.N
	rmse, r2, coverage := math.Sqrt(s.squaredErrors/float64(n)), 1-s.squaredErrors/s.responses.Squares, float64(s.covered)/float64(s.intervals)
	text := fmt.Sprintf("Against %q on %s: RMSE %.6g", response, plain.Count(n, "row"), rmse)
	if numeric.Finite(r2) {
		text += fmt.Sprintf(", R² %.4f", r2)
	}
	if numeric.Finite(coverage) {
		text += fmt.Sprintf(", and the %.12g%% prediction intervals cover %.1f%%", 100*level, 100*coverage)
	}
	return jsonObject{{"n", n}, {"rmse", rmse}, {"r2", r2}, {"coverage", coverage}}, text + "."
}
