package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

// A model is what -save writes: a fit, and how a file's columns become its own.
type model struct {
	modelHeader
	table.Schema
	MaxLeverage float64    `json:"max_leverage,omitempty"` // of the fitted rows; 0 if unknown
	Fit         *stats.Fit `json:"fit"`
}

type modelHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

var currentModel = modelHeader{"lsqdemo.model", 2} // version 1 has fewer keys and kinds, and needs no migration

// saveModel writes the model of a fit to a table of some terms.
func saveModel(w io.Writer, data *table.Table, terms table.Schema, fit *stats.Fit) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(model{currentModel, terms, maxLeverage(fit, data), fit})
}

func loadModel(path string) (*model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readModel(f)
}

func readModel(r io.Reader) (*model, error) {
	var text json.RawMessage
	var header modelHeader
	decoder := json.NewDecoder(r)
	err := decoder.Decode(&text) // which stops at once on a file of data
	if err == nil {
		err = json.Unmarshal(text, &header)
	}
	switch {
	case errors.As(err, new(*os.PathError)):
		return nil, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the model is cut short")
	case err != nil || header.Format != currentModel.Format:
		return nil, errors.New("this is not a model; write one with fit -save or select -save")
	case header.Version < 1 || header.Version > currentModel.Version:
		return nil, fmt.Errorf("the model has version %d, and this program reads versions 1 to %d", header.Version, currentModel.Version)
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("the model is damaged: other content follows its end")
	}
	m := new(model)
	if err = json.Unmarshal(text, m); err == nil {
		err = m.Validate()
	}
	if err == nil && m.Fit == nil {
		err = errors.New("it has no fit")
	}
	if err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	return m, nil
}

// describes reports whether the fit's coefficients end with these names.
func (m *model) describes(names []string) bool {
	return slices.Equal(m.Fit.Names[max(len(m.Fit.Names)-len(names), 0):], names)
}
