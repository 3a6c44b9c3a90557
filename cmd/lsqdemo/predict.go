package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A forecast is a prediction for each row of a table.
type forecast struct {
	data        *table.Table
	width       int // of the predictors, which any weights follow in the table
	predictions []stats.Prediction
}

func (j *job) predict() (*result, error) {
	m, err := loadModel(j.modelPath)
	if err != nil {
		return nil, err
	}
	f, err := j.forecast(m)
	if err != nil {
		return nil, err
	}
	notes := slices.Concat(f.data.Notes, f.gaps())
	if m.Fit.Weighted && j.spec.Weights == "" {
		notes = append(notes, "The model is weighted, so lower and upper are for an observation of weight 1; -weights gives each row its own.")
	}
	return &result{
		text:     f.writeCSV,
		report:   func() any { return reportForecast(f, m.Fit.Response, j.level, notes) },
		messages: notes,
	}, nil
}

func (j *job) forecast(m *model) (*forecast, error) {
	schema := m.Schema
	if j.spec.Weights != "" {
		schema.Columns = append(slices.Clip(schema.Columns), table.Column{Name: j.spec.Weights, Kind: table.Number})
	}
	data, err := schema.Read(j.file)
	if err != nil {
		return nil, err
	}
	j.progress.show("predicting")
	f, x := &forecast{data: data, width: len(data.Names)}, design(data)
	var weights stats.Option
	if j.spec.Weights != "" {
		f.width--
		weights = stats.Weights(x.Col(f.width))
	}
	f.predictions, err = m.Fit.PredictIntervals(x.Slice(0, data.Rows, 0, f.width), j.level, weights)
	var bad *mat.ValueError
	switch {
	case errors.As(err, &bad) && bad.Input == "weights":
		return nil, j.named(fmt.Errorf("line %d, column %q: the weight %g is negative", data.Line(bad.Row), j.spec.Weights, bad.Value))
	case err != nil || !m.describes(data.Names[:f.width]):
		return nil, fmt.Errorf("%s: the model is damaged: its columns are not those of its fit", j.modelPath)
	}
	return f, nil
}

// gaps says, for each cause, how many rows lack a figure.
func (f *forecast) gaps() (notes []string) {
	var causes []string
	lacking, first := map[string]int{}, map[string]int{}
	for row := range f.predictions {
		if cause := f.gap(row); cause != "" {
			if lacking[cause]++; lacking[cause] == 1 {
				causes, first[cause] = append(causes, cause), f.data.Line(row)
			}
		}
	}
	for _, cause := range causes {
		notes = append(notes, fmt.Sprintf("%s (%s, first on line %d).", cause, count(lacking[cause], "row"), first[cause]))
	}
	return notes
}

func (f *forecast) gap(row int) string {
	switch p := f.predictions[row]; {
	case finite(p.Lower) && finite(p.Upper):
		return ""
	case slices.ContainsFunc(f.data.X[row*len(f.data.Names):][:f.width], math.IsNaN):
		return "No prediction where a predictor is missing"
	case math.IsNaN(p.Value):
		return "No prediction where a row breaks the relation that aliased a column of the model"
	case !finite(p.Value):
		return "No prediction where it overflows"
	case finite(p.MeanLower):
		return "No prediction interval where the weight is missing or 0"
	}
	return "No intervals where the model has no standard error"
}

func (f *forecast) writeCSV(w io.Writer) error {
	_, err := io.WriteString(w, "line,prediction,se,mean_lower,mean_upper,lower,upper\n")
	var text []byte
	for row := 0; row < len(f.predictions) && err == nil; row++ {
		p := &f.predictions[row]
		text = strconv.AppendInt(text[:0], int64(f.data.Line(row)), 10)
		for _, figure := range [...]float64{p.Value, p.StdErr, p.MeanLower, p.MeanUpper, p.Lower, p.Upper} {
			text = number(figure).append(append(text, ','), "")
		}
		text = append(text, '\n')
		_, err = w.Write(text)
	}
	return err
}
