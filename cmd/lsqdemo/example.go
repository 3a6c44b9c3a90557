package main

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// Three groups of 100 values with means 20, 40 and 60. The dummies x1 and x2
// mark the first two groups, so the constant is the mean of the third.
//
//go:embed three-groups.csv
var threeGroups string

// showThreeGroups fits one regression in three ways, as a tour of the library.
func showThreeGroups(out io.Writer) error {
	data, err := table.Read(table.File{Reader: strings.NewReader(threeGroups)}, table.Spec{Response: "y"})
	if err != nil {
		return err
	}
	y := data.Y

	// A Dense is a view of your own slice, here one that runs row by row.
	dummies := mat.NewDense(len(y), 2, data.X)

	// The design X is a column of ones and then the dummies. A Slice shares
	// memory with its matrix, so copying into it fills X.
	x := mat.NewDense(len(y), 3, nil)
	for i := range y {
		x.Set(i, 0, 1)
	}
	x.Slice(0, len(y), 1, 3).Copy(dummies)

	// First the textbook's way, inv(XᵀX)·Xᵀy. T is a view too, and costs nothing.
	// Forming XᵀX squares the condition number, which this easy X can afford.
	gram, err := householder.Factor(mat.Mul(x.T(), x))
	if err != nil {
		return err
	}
	gramInverse, err := gram.Inverse()
	if err != nil {
		return err
	}
	byNormalEquations := mat.MulVec(gramInverse, mat.MulVec(x.T(), y))

	// Second, X = Q·R gives inv(R)·Qᵀy and squares nothing. Solving R·Z = I
	// inverts R. In earnest, qr.Solve or lsq.Solve does it all without an inverse.
	qr, err := householder.Factor(x)
	if err != nil {
		return err
	}
	rInverse, err := mat.SolveUpper(qr.R(), mat.NewDense(3, 3, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}))
	if err != nil {
		return err
	}
	byQR := mat.MulVec(rInverse, mat.MulVec(qr.Q().T(), y))

	// Third, stats.OLS, which adds the statistics. It would put the ones in by
	// itself; X has them already, so we tell it not to.
	fit, err := stats.OLS(x, y, stats.NoIntercept(), stats.Names("const", "x1", "x2"))
	if err != nil {
		return err
	}

	gap := 0.0
	for j, coef := range fit.Coef {
		gap = max(gap, math.Abs(byNormalEquations[j]-coef), math.Abs(byQR[j]-coef))
	}
	fmt.Fprintf(out, "Three groups of 100, fitted three ways on the %s kernels\n\n", asm.Kernels())
	fmt.Fprintf(out, "inv(XᵀX)Xᵀy  %.8f\n", byNormalEquations)
	fmt.Fprintf(out, "inv(R)Qᵀy    %.8f\n", byQR)
	fmt.Fprintf(out, "stats.OLS    %.8f\n", fit.Coef)
	fmt.Fprintf(out, "They agree to within %.0e.\n\n", gap)
	_, err = fmt.Fprint(out, fit.Summary())
	return err
}
