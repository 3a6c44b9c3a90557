package asm

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// A bench hands out slices of small integers, on which all sets must agree
// exactly. Each lies offset elements from a guard page: after one if offset ≥ 0,
// and before one otherwise.
type bench struct {
	regions [][]float64
	offset  int
	random  *rand.Rand
	used    [][]float64 // the slices so far, with a margin to show stray writes
}

func (b *bench) slice(n int) []float64 {
	const margin = 2 * Lanes
	region := b.regions[len(b.used)]
	start := b.offset
	if start < 0 {
		start += len(region) - n + 1
	}
	padded := region[max(start-margin, 0):min(start+n+margin, len(region))]
	for i := range padded {
		padded[i] = float64(b.random.IntN(15) - 7)
	}
	b.used = append(b.used, padded)
	return region[start : start+n : start+n]
}

func (b *bench) matrix(rows, cols, stride int) []float64 {
	return b.slice(max((cols-1)*stride+rows, 0))
}

// gappy is a slice in which some elements are NaN, signalling ones among them.
func (b *bench) gappy(n int) []float64 {
	x := b.slice(n)
	for i := range x {
		if b.random.IntN(4) == 0 {
			x[i] = math.Float64frombits(0x7ff0000000000001 | b.random.Uint64N(2)<<51)
		}
	}
	return x
}

func withSet(s set, body func()) {
	defer func(previous set) { active = previous }(active)
	active = s
	body()
}

// agree checks that call returns and writes the same under each set as under
// plain Go, for each n up to most and each alignment.
func agree(t *testing.T, most int, call func(b *bench, n int) []float64) {
	var regions [][]float64
	for range 5 {
		regions = append(regions, guarded(t, 1<<15))
	}
	same := func(a, b float64) bool { return a == b || a != a && b != b }
	for n := 0; n <= most; n++ {
		for offset := -Lanes; offset < Lanes; offset++ {
			run := func(s set) (state []float64) {
				b := &bench{regions: regions, offset: offset, random: rand.New(rand.NewPCG(uint64(n), 1))}
				withSet(s, func() { state = append(call(b, n), slices.Concat(b.used...)...) })
				return state
			}
			want := run(setGo)
			for _, s := range available() {
				if got := run(s); !slices.EqualFunc(got, want, same) {
					t.Fatalf("%v, n = %d, offset %d:\ngot  %v\nwant %v", s, n, offset, got, want)
				}
			}
		}
	}
}

func TestVectorKernels(t *testing.T) {
	for name, call := range map[string]func(*bench, int) []float64{
		"Dot":      func(b *bench, n int) []float64 { return []float64{Dot(b.slice(n), b.slice(n))} },
		"Distance": func(b *bench, n int) []float64 { return []float64{SquaredDistance(b.slice(n), b.slice(n))} },
		"Axpy":     func(b *bench, n int) []float64 { Axpy(3, b.slice(n), b.slice(n)); return nil },
		"Prefetch": func(b *bench, n int) []float64 { Prefetch(b.slice(n)); return nil },
		"Rotate":   func(b *bench, n int) []float64 { Rotate(2, 3, b.slice(n), b.slice(n)); return nil },
		"Extremes": func(b *bench, n int) []float64 {
			lo, hi := Extremes(b.gappy(n))
			return []float64{lo, hi}
		},
		"Moments": func(b *bench, n int) []float64 { sums := Moments(b.slice(n), 0.5); return sums[:] },
		"Roots":   func(b *bench, n int) []float64 { return []float64{float64(Roots(b.gappy(n), b.gappy(n)))} },
		"Measure": func(b *bench, n int) []float64 {
			Measure(n, 1+n%3, b.gappy((1+n%3)*n), n, b.slice(n), b.slice(n))
			return nil
		},
		"Weigh": func(b *bench, n int) []float64 { Weigh(b.gappy(n), b.slice(n)); return nil },
		"AxpyWide": func(b *bench, n int) []float64 {
			AxpyWide(1.0/3, b.slice(n), b.slice(n), b.slice(n))
			return nil
		},
		"AddDot": func(b *bench, n int) []float64 {
			var sum WideSum
			sum.AddDot(b.slice(n), b.slice(n), b.slice(n))
			hi, lo := sum.Value()
			return []float64{hi, lo}
		},
	} {
		t.Run(name, func(t *testing.T) { agree(t, 80, call) })
	}
}

func TestPack(t *testing.T) {
	agree(t, 26*20, func(b *bench, n int) []float64 {
		rows, cols := n/20, n%20
		return []float64{Pack(rows, cols, b.matrix(rows, cols, rows+1), rows+1, b.matrix(cols, rows, cols+2), cols+2, 1, b.slice(cols))}
	})
	agree(t, 42*3, func(b *bench, n int) []float64 {
		rows, cols := n/3, n%3
		return []float64{Pack(rows, cols, b.matrix(rows, cols, rows), rows, b.matrix(rows, cols, rows+2), 1, rows+2, b.slice(cols))}
	})
}

func TestProduct(t *testing.T) {
	agree(t, 10*14, func(b *bench, n int) []float64 {
		rows, cols, depth := n/14*8+n%3/2*5, n%14, n%5+n%2
		Product(rows, cols, depth, -2, b.matrix(rows, depth, rows+1), rows+1,
			b.matrix(depth, cols, depth+2), depth+2, b.matrix(rows, cols, rows+3), rows+3)
		return nil
	})
}

func TestProductByVector(t *testing.T) {
	agree(t, 140, func(b *bench, rows int) []float64 {
		depth := 1 + rows%5
		Product(rows, 1, depth, 3, b.matrix(rows, depth, rows+1), rows+1, b.slice(depth), 0, b.slice(rows), 0)
		return nil
	})
}

func TestGram(t *testing.T) {
	gram := func(b *bench, rows, lo, hi int) []float64 {
		a := b.matrix(rows, hi, rows+1)
		ahead := Ahead{nil, 0, 1 << 23, 5}
		Gram(Double, rows, lo, hi, a, rows+1, b.matrix(hi, hi, hi+3), hi+3, &ahead)
		pairs := b.matrix(rows, hi, rows+2)
		Pair(2*rows, hi, pairs, rows+2, b.matrix(2*rows, hi, 2*rows+1), 2*rows+1)
		Gram(Single, rows, lo, hi, pairs, rows+2, b.matrix(hi, hi, hi+3), hi+3, &ahead)
		return nil
	}
	agree(t, 50, func(b *bench, cols int) []float64 { return gram(b, (1+cols%3)*Lanes, 0, cols) })
	agree(t, 20, func(b *bench, lo int) []float64 { return gram(b, Lanes, lo, lo+lo%3*Lanes) })
}

func TestPairRoundsInPlace(t *testing.T) {
	for _, s := range available() {
		tile := append([]float64{1.0 / 3, -1e-30, 1e300, 0x1p-60}, make([]float64, 12)...)
		withSet(s, func() { Pair(16, 1, tile, 8, tile, 16) })
		for i, want := range []float32{1.0 / 3, 0, float32(math.Inf(1)), 0x1p-60} {
			if got := math.Float32frombits(uint32(math.Float64bits(tile[i/2]) >> (i % 2 * 32))); got != want {
				t.Errorf("%v: row %d became %v, want %v", s, i, got, want)
			}
		}
	}
}

// The factor has small integers, and 2 or a row of zeros on its diagonal.
func TestCholesky(t *testing.T) {
	agree(t, 6*8, func(b *bench, n int) []float64 {
		cols := (1 + n%6) * Lanes
		rows := min(n/6*3, cols)
		want, r := b.slice(rows*cols), b.matrix(cols, rows, cols+1)
		for i := range rows {
			clear(want[i*cols:][:i])
			if want[i*cols+i] = 2; i == 4 {
				clear(want[i*cols:][:cols])
			}
			for j := i; j < cols; j++ {
				r[i*(cols+1)+j] = 0
				for k := range i + 1 {
					r[i*(cols+1)+j] += want[k*cols+i] * want[k*cols+j]
				}
			}
		}
		Cholesky(rows, cols, r, cols+1)
		for i := range rows {
			if !slices.Equal(r[i*(cols+1):][:cols], want[i*cols:][:cols]) {
				t.Fatalf("%v: row %d of %d × %d is wrong", active, i, rows, cols)
			}
		}
		return nil
	})
}

func TestSweep(t *testing.T) {
	agree(t, 4*Panel, func(b *bench, n int) []float64 {
		rows := (n/Panel + 1) * PanelRows
		w, dots := (*[Panel]float64)(b.slice(Panel)), (*[Panel]float64)(b.slice(Panel))
		Sweep(n%Panel, rows, b.matrix(rows, Panel, rows+3), rows+3, w, dots, new(Ahead))
		return nil
	})
}

func TestReflect(t *testing.T) {
	agree(t, 3*21, func(b *bench, n int) []float64 {
		rows, cols := (n/21+1)*PanelRows, n%21
		numbers := b.slice((Panel + 1) * Panel)
		ahead := Ahead{&numbers[0], 0, 1 << 23, 3}
		block := Block{Head: [Panel]float64(numbers[Panel*Panel:])}
		for k := range block.Map {
			copy(block.Map[k][:], numbers[k*Panel:])
		}
		Reflect(rows, cols, &block, b.matrix(rows, Panel, rows+1), b.matrix(rows, cols, rows+1), rows+1,
			b.matrix(cols, Panel, cols+1), cols+1, &ahead)
		return nil
	})
}

func TestWideSumKeepsThirtyDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const n = longest + 203
	x, hi, lo := make([]float64, n), make([]float64, n), make([]float64, n)
	exact := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(400) }
	want := exact(0)
	for i := range x {
		x[i], hi[i], lo[i] = random.NormFloat64(), random.NormFloat64(), 1e-17*random.NormFloat64()
		term := exact(hi[i])
		want.Add(want, term.Add(term, exact(lo[i])).Mul(term, exact(x[i])))
	}
	for _, s := range available() {
		var sum WideSum
		withSet(s, func() { sum.AddDot(x, hi, lo) })
		h, l := sum.Value()
		miss := exact(h)
		if miss, _ := miss.Add(miss, exact(l)).Sub(miss, want).Float64(); math.Abs(miss) > 1e-30*n {
			t.Errorf("%v is off by %g", s, miss)
		}
	}
}

func TestShortSlicesPanic(t *testing.T) {
	x := make([]float64, 64)
	for name, call := range map[string]func(){
		"Dot":      func() { Dot(x, x[1:]) },
		"Pack":     func() { Pack(8, 9, x, 8, x, 1, 0, nil) },
		"Product":  func() { Product(8, 1, 2, 1, x, math.MaxInt, x, 2, x, 8) },
		"Sweep":    func() { Sweep(0, 16, x, 17, new([4]float64), new([4]float64), new(Ahead)) },
		"Reflect":  func() { Reflect(8, 1, new(Block), x, x, 8, x, 1, new(Ahead)) },
		"Gram":     func() { Gram(Double, 8, 0, 8, x, 8, x, 9, new(Ahead)) },
		"negative": func() { Pack(8, 2, x, -8, x, 1, 8, nil) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s did not panic", name)
				}
			}()
			call()
		}()
	}
}

// The cross-architecture script names the set that each target must use.
func TestExpectedKernels(t *testing.T) {
	want := os.Getenv("QRFIT_EXPECT_KERNELS")
	if want == "" {
		t.Skip("QRFIT_EXPECT_KERNELS is not set")
	}
	if Kernels() != want {
		t.Fatalf("kernels are %s, want %s", Kernels(), want)
	}
}

func ExampleDot() {
	fmt.Println(Dot([]float64{1, 2, 3}, []float64{4, 5, 6}))
	// Output: 32
}
