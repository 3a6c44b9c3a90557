package asm

import (
	"math"
	"slices"
	"testing"
)

func TestWeighPresent(t *testing.T) {
	agree(t, SetRows, func(b *bench, n int) []float64 {
		x := b.gappy(n)
		var want []int
		for i, v := range x {
			if !math.IsNaN(v) {
				want = append(want, 3*(SetRows+i))
			}
		}
		present := WeighPresent(x, b.slice(n))
		var list RowList
		list.Reset(3)
		list.Add(&present, &present, true, 1)
		if got := slices.Sorted(slices.Values(list.Starts())); !slices.Equal(got, want) || CommonRows([]RowSet{present}, []RowSet{present}) != len(want) {
			t.Fatalf("rows start at %v, want %v", got, want)
		}
		return x
	})
}

// someRows lists about one in eight of a tile's rows.
func someRows(b *bench, stride int) (list RowList) {
	var set RowSet
	for w := range set {
		set[w] = b.random.Uint64() & b.random.Uint64() & b.random.Uint64()
	}
	list.Reset(stride)
	list.Add(&set, new(RowSet), false, 0)
	return list
}

func TestAddPowers(t *testing.T) {
	agree(t, 10, func(b *bench, n int) []float64 {
		list := someRows(b, 3)
		list.AddPowers(b.matrix(n*Lanes, SetRows, 3), b.slice(n*Lanes), b.slice(n*Lanes))
		return nil
	})
}

func TestAddGram(t *testing.T) {
	agree(t, 18, func(b *bench, side int) []float64 {
		list, padded := someRows(b, side), whole(side+Lanes-1)
		list.AddGram(side, b.matrix(padded, SetRows, side), b.matrix(padded, padded, padded+1), padded+1)
		return nil
	})
}

func TestProjector(t *testing.T) {
	agree(t, 2*6*7, func(b *bench, n int) []float64 {
		rows, cols, vectors := []int{1, 7, 24, 43, 255, SetRows}[n/2%6], []int{0, 1, 7, 8, 9, 16, 27, 2}[n/12], 1+n%ProjectedVectors
		rowStride, colStride := 1, rows+1
		if n%2 == 1 {
			rowStride, colStride = cols+2, 1
		}
		var p Projector
		x, terms := b.gappy(max((rows-1)*rowStride+(cols-1)*colStride+1, 0)), b.slice(rows*(vectors+1))
		shift, sums, present := b.slice(cols), b.matrix(1+vectors, cols, 9), make([]RowSet, cols)
		want := slices.Clone(sums)
		p.Load(terms[:rows], vectors, terms[rows:], vectors, 1)
		p.Project(x, rowStride, colStride, shift, sums, 9, present)
		for j := range cols {
			var set RowSet
			for i := range rows {
				if e := terms[i] * (x[i*rowStride+j*colStride] - shift[j]); !math.IsNaN(e) {
					set[i/64] |= 1 << (i % 64)
					want[9*j] += e * e
					axpyGo(e, terms[rows+i*vectors:][:vectors], want[9*j+1:])
				}
			}
			if set != present[j] {
				t.Fatalf("column %d has the rows %x, want %x", j, present[j], set)
			}
		}
		if !slices.Equal(sums, want) {
			t.Fatalf("sums = %v, want %v", sums, want)
		}
		return nil
	})
}
