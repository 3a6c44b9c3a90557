package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/qrfit/qrfit/mat"
)

// A dataset is one X in both storage orders, and its y.
type dataset struct {
	rows, cols int
	orders     [2]*mat.Dense // by rows, by columns
	y          []float64
}

func newDataset(x *mat.Dense, y []float64) *dataset {
	rows, cols := x.Dims()
	return &dataset{rows, cols, [2]*mat.Dense{x.Clone(), x.T().Clone().T()}, y}
}

// generate returns standard normal columns, each so correlated with the one before,
// y = Σ xⱼ/j + standard normal noise, and then NaN in a share of the cells.
func generate(s shape, correlation, missing float64) *dataset {
	rows, cols, random := s.rows, s.cols, rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(rows, cols, nil), make([]float64, rows)
	for i := range rows {
		y[i] = random.NormFloat64()
		for j, previous := 0, 0.0; j < cols; j++ {
			v := random.NormFloat64()
			if j > 0 {
				v = correlation*previous + math.Sqrt(1-correlation*correlation)*v
			}
			previous = v
			if y[i] += v / float64(j+1); missing > 0 && random.Float64() < missing {
				v = math.NaN()
			}
			x.Set(i, j, v)
		}
	}
	return newDataset(x, y)
}

// workFolder holds the files that the peers read.
var workFolder string

func dataFile() string { return filepath.Join(workFolder, "data") }

// save writes [X y] by columns.
func (d *dataset) save() {
	x, _, _ := d.orders[1].Raw()
	bytes := must(binary.Append(must(binary.Append(nil, binary.NativeEndian, x)), binary.NativeEndian, d.y))
	check(os.WriteFile(dataFile(), bytes, 0o600))
}
