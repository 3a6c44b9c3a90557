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
		present, squares := WeighPresent(x, b.slice(n))
		var list RowList
		list.Reset(3)
		list.Add(present, 1)
		if got := slices.Sorted(slices.Values(list.Starts())); !slices.Equal(got, want) || CommonRows([]RowSet{present}, []RowSet{present}) != len(want) {
			t.Fatalf("rows start at %v, want %v", got, want)
		}
		return []float64{squares}
	})
}

// someRows lists about one in eight of a tile's rows.
func someRows(b *bench, stride int) (list RowList) {
	var set RowSet
	for w := range set {
		set[w] = b.random.Uint64() & b.random.Uint64() & b.random.Uint64()
	}
	list.Reset(stride)
	list.Add(set, 0)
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
