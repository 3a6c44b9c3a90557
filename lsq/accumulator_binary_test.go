package lsq_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// formatOneRows are the rows in accumulator-v1.bin, where each is held 2^30 times.
func formatOneRows() (x *mat.Dense, y, weights []float64) {
	x = testkit.Build(12, 3, func(i, j int) float64 {
		return []float64{1, 1.79e9 + float64(60*i), math.Ldexp(float64(i*i%7), -600)}[j]
	})
	for i := range 12 {
		y, weights = append(y, float64(3*i+i*i*i%5)), append(weights, float64(1+i%3))
	}
	return x, y, weights
}

func formatOne() []byte { return testkit.Must(os.ReadFile("../testdata/accumulator-v1.bin")) }

func TestAccumulatorOpensFormatOne(t *testing.T) {
	var acc lsq.Accumulator
	accepted(t, acc.UnmarshalBinary(formatOne()))
	got, want := testkit.Must(acc.Solve()), testkit.Exact(formatOneRows())
	testkit.AllClose(t, "coefficients", got.Coef, want.Coef, 1e-13)
	testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm*(1<<15), 1e-13)
	if acc.N() != 12<<30 || !bytes.Equal(stored(&acc), formatOne()) {
		t.Errorf("it has %d rows, or is stored again as other bytes", acc.N())
	}
}

// signed replaces the checksum at the end of data.
func signed(data []byte) []byte {
	body := slices.Clone(data[:max(len(data)-4, 0)])
	return binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
}

func TestAccumulatorRefusesDamage(t *testing.T) {
	good := formatOne()
	var acc lsq.Accumulator
	accepted(t, acc.UnmarshalBinary(good))
	refuses := func(what string, data []byte, cause error) {
		t.Helper()
		err := acc.UnmarshalBinary(data)
		if !errors.Is(err, cause) || !bytes.Equal(stored(&acc), good) {
			t.Fatalf("%s: got %v, or the accumulator changed", what, err)
		}
	}
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		refuses("a flipped bit", flipped, mat.ErrFormat)
		refuses("a cut", good[:i], mat.ErrFormat)
	}
	refuses("a byte more", append(slices.Clone(good), 0), mat.ErrFormat)
	with := func(offset int, value any) []byte {
		data := slices.Clone(good)
		testkit.Must(binary.Encode(data[offset:], binary.LittleEndian, value))
		return signed(data)
	}
	refuses("a later version", with(8, uint32(2)), mat.ErrFormat)
	refuses("too many columns", with(12, uint32(1<<31)), mat.ErrTooLarge)
	refuses("more columns than bytes", with(12, [4]uint32{8000, 1, 1, 8000}), mat.ErrFormat)
	refuses("a level too many", with(16, uint32(2)), mat.ErrFormat)
	refuses("a level too few", with(16, uint32(0)), mat.ErrFormat)
	refuses("a negative count", with(28, int64(-1)), mat.ErrFormat)
	refuses("a count near overflow", with(28, int64(math.MaxInt64)), mat.ErrFormat)
	refuses("impossible weights", with(36, 1e300), mat.ErrFormat)
	refuses("an infinite shift", with(52, math.Inf(1)), mat.ErrFormat)
	refuses("a wild exponent", with(88, int32(1<<30)), mat.ErrFormat)
	refuses("NaN in the triangle", with(len(good)-12, math.NaN()), mat.ErrFormat)
}

func FuzzAccumulatorBinary(f *testing.F) {
	f.Add(formatOne())
	f.Add(stored(lsq.NewAccumulator(2)))
	f.Add(stored(accumulated(f, mat.NewDense(2, 0, nil), []float64{1, 2})))
	f.Add(stored(accumulated(f, mat.NewDense(2, 4, []float64{1, 2, 3, 4, 1, 0, 3, 5}), []float64{1, 2})))
	x, y := dummyTrap(0, 9, 9)
	f.Add(stored(accumulated(f, x, y)))
	twoLevels := accumulated(f, x, y)
	accepted(f, twoLevels.Add(dummyTrap(0, 300, 300)))
	f.Add(stored(twoLevels))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, data := range [][]byte{data, signed(data)} {
			var acc lsq.Accumulator
			if err := acc.UnmarshalBinary(data); err == nil {
				exerciseDecoded(t, &acc, int(binary.LittleEndian.Uint32(data[12:]))-2)
			} else if !errors.Is(err, mat.ErrFormat) && !errors.Is(err, mat.ErrTooLarge) {
				t.Fatal(err)
			}
		}
	})
}

// exerciseDecoded checks that whatever was accepted gives finite results or errors.
func exerciseDecoded(t *testing.T, acc *lsq.Accumulator, cols int) {
	var again lsq.Accumulator
	accepted(t, again.UnmarshalBinary(stored(acc)))
	for _, grow := range []func() error{
		func() error { return nil },
		func() error { return acc.Merge(&again) },
		func() error { return acc.AddRow(testkit.Normals(testkit.Random(1), cols), 1, 1) },
	} {
		if err := grow(); err != nil && !errors.Is(err, mat.ErrTooLarge) {
			t.Fatal(err)
		}
		for _, opts := range [][]lsq.Option{nil, {lsq.MinNorm()}} {
			s, err := acc.Solve(opts...)
			if err == nil && (slices.ContainsFunc(s.Coef, func(c float64) bool { return c-c != 0 }) || math.IsNaN(s.ResidualNorm)) {
				t.Fatalf("solved to %+v", s)
			}
		}
		for _, intercept := range []stats.Option{{}, stats.NoIntercept()} {
			if fit, err := stats.FromAccumulator(acc).OLS(intercept); err == nil && (fit.Summary() == "" || fit.N != acc.N() || fit.DFResid < 0) {
				t.Fatalf("fitted %+v to %d rows", *fit, acc.N())
			}
		}
	}
}

// One running total, merged into again and again, would pile up rounding errors.
func TestCheckpointsKeepTheDummyTrap(t *testing.T) {
	x := testkit.Build(9, 4, func(i, j int) float64 { return map[bool]float64{true: 1}[j == 0 || j == 1+i%3] })
	y, acc := testkit.Normals(testkit.Random(2), 9), lsq.NewAccumulator(4)
	for cycle := range testkit.Trials(40_000) {
		next := lsq.NewAccumulator(4)
		if accepted(t, acc.Add(x, y)); cycle%2 == 0 {
			accepted(t, next.UnmarshalBinary(stored(acc)))
		} else {
			accepted(t, next.Merge(acc))
		}
		acc = next
	}
	testkit.AllClose(t, "coefficients", testkit.Must(acc.Solve()).Coef, append(testkit.Exact(x, y, nil).Coef[:3], 0), 1e-13)
}
