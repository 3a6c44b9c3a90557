package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// clusters are numbered from 0, in the order of their first observations.
type clusters struct {
	of    []int // each row; −1 if it is no observation
	count int
}

// numberClusters takes the weighted residuals.
func numberClusters(ids []int, e []float64) *clusters {
	// Ids close to the least, as nearly all are, need no hashing. Both hold the number plus 1.
	least, near, far := slices.Min(ids), make([]int, len(ids)), map[int]int{}
	c := &clusters{of: make([]int, len(ids))}
	for i, id := range ids {
		switch offset := uint(id - least); {
		case math.IsNaN(e[i]):
			c.of[i] = -1
		case offset < uint(len(near)):
			if near[offset] == 0 {
				c.count++
				near[offset] = c.count
			}
			c.of[i] = near[offset] - 1
		default:
			c.of[i] = far[id] - 1
			if c.of[i] < 0 {
				c.of[i], far[id] = c.count, c.count+1
				c.count++
			}
		}
	}
	return c
}

// nearlySingular reports whether a meat could have a lone direction, along which it
// is 0. The residuals have the given norm.
func nearlySingular(meat *mat.Dense, residual float64) bool {
	height, rank := meat.Dims()
	if height < rank {
		return true
	}
	inverse, err := solver.Invert(meat, 1)
	return err != nil || !(norm(elements(inverse))*residual < 1e8)
}

// loneClusters finds the directions v for which Z·v lies within one cluster, as a
// dummy of that cluster does. They are the eigenvectors of eigenvalue 1 of its block
// of the hat matrix. It returns a row of each such cluster, and the directions.
func loneClusters(z *solver.Orthonormal, groups *clusters) (rows []int, lone []float64) {
	// Here 1 − eigenvalue cancels, so these are only candidates.
	_, rank := z.Dims()
	var candidates []float64
	var owners []int // the cluster of each
	for group, block := range clusterBlocks(z, groups) {
		if height, _ := block.Dims(); height > 0 {
			complement := identity(height)
			complement.AddMul(-1, block, block.T(), mat.Threads(1))
			for _, u := range nullSpace(complement, 1e-10) {
				candidates, owners = append(candidates, mat.MulVec(block.T(), u, mat.Threads(1))...), append(owners, group)
			}
		}
	}
	// What Z·v has in the other clusters does not cancel, and decides.
	n := len(owners)
	outside := mat.NewDense(n, n, z.Sum(n*n, func(tile *fold.Tile, first int, sums []float64) {
		values := along(tile.Matrix(), candidates, 1)
		for i, group := range groups.of[first:][:tile.Rows] {
			for k, _ := slices.BinarySearch(owners, group); k < n && owners[k] == group; k++ {
				values.Set(i, k, 0)
			}
		}
		for lo, hi := range runs(owners) {
			part := values.Slice(0, tile.Rows, lo, hi)
			mat.NewDense(n, n, sums).Slice(lo, hi, lo, hi).AddMul(1, part.T(), part, mat.Threads(1))
		}
	}))
	for lo, hi := range runs(owners) {
		null := nullSpace(outside.Slice(lo, hi, lo, hi).Clone(), orthogonal*orthogonal)
		for _, u := range null {
			lone = append(lone, mat.MulVec(mat.NewDenseColMajor(rank, hi-lo, candidates[lo*rank:hi*rank]), u, mat.Threads(1))...)
		}
		if null != nil {
			rows = append(rows, slices.Index(groups.of, owners[lo]))
		}
	}
	return rows, lone
}

// runs yields the range of each run of equal elements.
func runs(x []int) func(yield func(lo, hi int) bool) {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 1; hi <= len(x); hi++ {
			if hi == len(x) || x[hi] != x[lo] {
				if !yield(lo, hi) {
					return
				}
				lo = hi
			}
		}
	}
}

// clusterBlocks returns the rows of Z in each cluster, or their triangle if that is
// smaller. A cluster whose leverages add up to less than 1 gets nil.
func clusterBlocks(z *solver.Orthonormal, groups *clusters) []*mat.Dense {
	height, rank := z.Dims()
	traces := z.Sum(groups.count, func(tile *fold.Tile, first int, sums []float64) {
		var hat [fold.MaxTileRows]float64
		addRowSquares(hat[:], tile)
		for i, group := range groups.of[first:][:tile.Rows] {
			sums[max(group, 0)] += hat[i] // which is 0 in a row of no cluster
		}
	})
	rows, blocks := make([][]float64, groups.count), make([]*mat.Dense, groups.count)
	block := func(group, most int) *mat.Dense {
		a := mat.NewDense(len(rows[group])/rank, rank, rows[group])
		if len(rows[group]) > most*rank {
			a = triangle(fold.Matrix{Dense: a}, 1)
			rows[group] = append(rows[group][:0], elements(a)...)
		}
		return a
	}
	z.Each(0, height, func(tile *fold.Tile, first int) {
		for i, group := range groups.of[first:][:tile.Rows] {
			if group >= 0 && traces[group] > 0.99 {
				for k := range rank {
					rows[group] = append(rows[group], tile.Data[k*tile.Stride+i])
				}
				blocks[group] = block(group, 4*rank+fold.MaxTileRows)
			}
		}
	})
	for group := range blocks {
		if blocks[group] != nil {
			blocks[group] = block(group, rank)
		}
	}
	return blocks
}

func identity(n int) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, i, 1)
	}
	return a
}

// nullSpace returns an orthonormal basis of what a positive semidefinite matrix takes
// below the tolerance. It is symmetric elimination with diagonal pivoting, and spoils
// a, which is row-major.
func nullSpace(a *mat.Dense, tolerance float64) (null [][]float64) {
	n, _ := a.Dims()
	data, _, _ := a.Raw()
	vectors, _, _ := identity(n).Raw() // the rows of a stay those of vectors·a
	row := func(matrix []float64, i int) []float64 { return matrix[i*n:][:n] }
	var free []int
	for i := range n {
		free = append(free, i)
	}
	for len(free) > 0 {
		pivot := slices.MaxFunc(free, func(i, j int) int { return cmp.Compare(a.At(i, i), a.At(j, j)) })
		if a.At(pivot, pivot) < tolerance {
			break
		}
		free = slices.DeleteFunc(free, func(i int) bool { return i == pivot })
		for _, i := range free {
			factor := -a.At(i, pivot) / a.At(pivot, pivot)
			asm.Axpy(factor, row(data, pivot), row(data, i))
			asm.Axpy(factor, row(vectors, pivot), row(vectors, i))
		}
	}
	for _, i := range free { // by Gram and Schmidt's method
		v := row(vectors, i)
		for _, u := range null {
			asm.Axpy(-asm.Dot(u, v), u, v)
		}
		unit := make([]float64, n)
		asm.Axpy(1/norm(v), v, unit)
		null = append(null, unit)
	}
	return null
}
