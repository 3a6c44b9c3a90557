// Package testkit holds what the tests of several packages share.
package testkit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/mat"
)

// Random returns a seeded generator.
func Random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x5eed)) }

// Normals returns n standard normal numbers.
func Normals(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	return x
}

// Matrix returns standard normal numbers in a random storage order, as a view
// with NaN all around it.
func Matrix(random *rand.Rand, rows, cols int) *mat.Dense {
	return Guarded(mat.NewDense(rows, cols, Normals(random, rows*cols)), random.IntN(2) == 0)
}

// Guarded copies a into a view with NaN all around it.
func Guarded(a *mat.Dense, colMajor bool) *mat.Dense {
	rows, cols := a.Dims()
	data := make([]float64, (rows+2)*(cols+2))
	for i := range data {
		data[i] = math.NaN()
	}
	whole := mat.NewDense(rows+2, cols+2, data)
	if colMajor {
		whole = mat.NewDenseColMajor(rows+2, cols+2, data)
	}
	view := whole.Slice(1, rows+1, 1, cols+1)
	view.Copy(a)
	return view
}

// Build returns the row-major matrix of the given elements.
func Build(rows, cols int, element func(i, j int) float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	for i := range rows {
		for j := range cols {
			a.Set(i, j, element(i, j))
		}
	}
	return a
}

// Elements returns a's elements row by row.
func Elements(a *mat.Dense) []float64 {
	data, _, _ := a.Clone().Raw()
	return data
}

// Close checks that got is within tolerance of want, relative to want. NaN
// matches NaN.
func Close(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance*math.Abs(want)) && !(got != got && want != want) {
		t.Errorf("%s = %.17g, want %.17g (off by %.2g, allowed %g)", what, got, want, math.Abs(got/want-1), tolerance)
	}
}

// AllClose is [Close] for each element.
func AllClose(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		Close(t, fmt.Sprintf("%s[%d]", what, i), got[i], want[i], tolerance)
	}
}

// SameForAnyThreads checks that run gives the same bits on 1, 2, 7 and 64 threads.
func SameForAnyThreads(t *testing.T, run func(threads int) []float64) {
	t.Helper()
	if runtime.GOARCH != "wasm" {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	}
	want := run(1)
	for _, threads := range []int{2, 7, 64} {
		if !slices.EqualFunc(run(threads), want, func(a, b float64) bool { return a == b || a != a && b != b }) {
			t.Errorf("%d threads differ from one", threads)
		}
	}
}

// Reference returns the path of a file of outside data, or skips the test.
func Reference(t testing.TB, parts ...string) string {
	root := os.Getenv("QRFIT_REFERENCE_DATA")
	if root == "" {
		t.Skip("QRFIT_REFERENCE_DATA is not set")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

// UnderLesserKernels runs the tests that match pattern again, in a new process,
// under each kernel set below the one in use.
func UnderLesserKernels(t *testing.T, pattern string) {
	if os.Getenv("QRFIT_EXPECT_KERNELS") != "" {
		t.Skip("the kernel set is fixed from outside")
	}
	switches := map[string][]string{"avx512": {"cpu.avx512f=off", "cpu.avx2=off"}, "avx2": {"cpu.avx2=off"}}[asm.Kernels()]
	for _, off := range switches {
		command := exec.Command(os.Args[0], "-test.run="+pattern, fmt.Sprint("-test.short=", testing.Short()))
		command.Env = append(os.Environ(), "GODEBUG="+off)
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", off, err, output)
		}
	}
}
