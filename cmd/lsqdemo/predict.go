package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// A forecast writes a prediction for each row as the rows come, and keeps only counts.
type forecast struct {
	*job
	*model
	started bool // on its output
	remarks []remark
	score   score
	line    []byte
}

// A remark counts the rows of which one thing is to be said.
type remark struct {
	text        string
	rows, first int
}

func (j *job) predict() (*result, error) {
	m, err := loadModel(j.modelPath)
	if err != nil {
		return nil, fileError(j.modelPath, err)
	}
	return j.forecast(m)
}

func (j *job) forecast(m *model) (*result, error) {
	f := &forecast{job: j, model: m}
	data, err := m.Stream(j.file, table.Spec{Response: m.Fit.Response, Weights: j.spec.Weights, Labels: true}, f.add)
	if err != nil {
		return nil, err
	}
	notes := data.Notes
	for _, r := range f.remarks {
		notes = append(notes, fmt.Sprintf("%s (%s, first on line %d).", r.text, plain.Count(r.rows, "row"), r.first))
	}
	if m.Response != nil {
		notes = append(notes, fmt.Sprintf("The predictions and their intervals are on the scale of %s, and are not transformed back.", m.Response.Name))
	}
	if m.Fit.Weighted && j.spec.Weights == "" {
		notes = append(notes, "The model is weighted, so lower and upper are for an observation of weight 1; -weights gives each row its own.")
	}
	rest, messages := jsonObject{{"notes", array(notes)}}, notes
	if f.score.responses.N > 0 {
		score, text := f.score.report(m.Fit.Response, j.level)
		rest, messages = slices.Insert(rest, 0, member{"score", score}), append(notes, text)
	}
	return &result{text: f.ending(rest), messages: messages}, nil
}

// add predicts a batch of rows.
func (f *forecast) add(batch *table.Table) error {
	predictions, err := f.Fit.PredictIntervals(design(batch), f.level, stats.Weights(batch.Weights))
	if err != nil || !f.describes(batch.Names) {
		return fmt.Errorf("%s: the model is damaged: its columns are not those of its fit", f.modelPath)
	}
	if batch.Y == nil { // the response may prove unreadable part of the way down
		f.score = score{}
	}
	for row, p := range predictions {
		if batch.Low != nil {
			p = f.unrounded(p, batch.Low[row*len(batch.Names):][:len(batch.Names)])
		}
		if text := f.remarkOn(batch, row, p); text != "" {
			f.tally(text, batch.Line(row))
		}
		if batch.Y != nil {
			f.score.add(batch.Y[row], p)
		}
		if err := f.write(batch, row, p); err != nil {
			return err
		}
	}
	return nil
}

// unrounded adds to a prediction what rounding took from its row. Among the powers of a
// date, that is small beside each term but not beside their sum.
func (m *model) unrounded(p stats.Prediction, low []float64) stats.Prediction {
	lost, first := 0.0, len(m.Fit.Coef)-len(low)
	for j, v := range low {
		if !m.Fit.Aliased[first+j] {
			lost += m.Fit.Coef[first+j] * v
		}
	}
	for _, figure := range [...]*float64{&p.Value, &p.MeanLower, &p.MeanUpper, &p.Lower, &p.Upper} {
		*figure += lost
	}
	return p
}

// remarkOn says why a row lacks a figure or is not to be trusted, or returns "".
func (f *forecast) remarkOn(batch *table.Table, row int, p stats.Prediction) string {
	weight := math.NaN()
	if batch.Weights != nil {
		weight = batch.Weights[row]
	}
	width, whole := len(batch.Names), numeric.Finite(p.Lower) && numeric.Finite(p.Upper)
	switch {
	case whole && f.farOutside(p, weight):
		return "The prediction is an extrapolation where a row lies far outside the data that was fitted"
	case whole:
		return ""
	case batch.Unseen[row]:
		return "No prediction where a row has a level that the model was not fitted on"
	case slices.ContainsFunc(batch.X[row*width:][:width], math.IsNaN):
		return "No prediction where a predictor is missing"
	case math.IsNaN(p.Value):
		return "No prediction where a row breaks the relation that aliased a column of the model"
	case !numeric.Finite(p.Value):
		return "No prediction where it overflows"
	case numeric.Finite(p.MeanLower):
		return "No prediction interval where the weight is missing or 0"
	}
	return "No intervals where the model has no standard error"
}

func (f *forecast) tally(text string, line int) {
	if i := slices.IndexFunc(f.remarks, func(r remark) bool { return r.text == text }); i >= 0 {
		f.remarks[i].rows++
	} else {
		f.remarks = append(f.remarks, remark{text, 1, line})
	}
}
