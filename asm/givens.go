package asm

import "math"

// A Vector has a number for each of [Lanes] independent problems.
//
// The kernels in this file keep a least-squares fit in each lane, by Gentleman's
// Givens rotations without square roots. A row is its weight and then its values.
// A triangle is √D·U, with U unit upper triangular. Its rows
// lie end to end, and each has the same form: dₖ, and then uₖⱼ for j > k.
type Vector [Lanes]float64

// TriangleSize returns the number of Vectors in a triangle.
func TriangleSize(order int) int { return order * (order + 1) / 2 }

// leastWeight keeps a sum of weights from being a divisor of 0.
const leastWeight = 0x1p-1000

// AddRows adds count rows to the triangle of the ones and their values. The first row
// of that is the sum of the weights and the means, which follow West's recurrence. Low
// has the number of weights above 0, and then what rounding took from each mean. The
// other dₖ are above 0. Room is as long as the rows.
func AddRows(count int, low, triangle, rows, room []Vector) {
	order := len(low)
	mustFit(order > 1 && len(triangle) == TriangleSize(order) && uint(count) <= uint(min(len(rows), len(room))/order))
	active.centreRows(count, triangle[:order], low, room, rows)
	active.rotateRows(count, order-1, triangle[order:], room)
}

func mustFit(fits bool) {
	if !fits {
		panic("asm: slice is too short for its shape")
	}
}

func centreRowsGo(count int, mean, low, deviations, rows []Vector) {
	for i := range count {
		row, deviation := rows[i*len(mean):], deviations[i*len(mean):]
		for l, w := range &row[0] {
			before := mean[0][l]
			reciprocal := 1 / (before + w + leastWeight)
			mean[0][l], deviation[0][l] = before+w, before*reciprocal*w
			if w > 0 {
				low[0][l]++
			}
			for j := 1; j < len(mean); j++ {
				x, hi, lo := row[j][l], mean[j][l], low[j][l]
				away := x - hi - lo
				if w > before { // start from the heavier, so that the step is the smaller part
					hi, lo = x, -before*reciprocal*away
				} else {
					lo += w * reciprocal * away
				}
				sum := hi + lo
				deviation[j][l], mean[j][l], low[j][l] = away, sum, lo-(sum-hi)
			}
		}
	}
}

// RotateRows adds count rows to a triangle that has no ones, and spoils them. It has a
// column for each of their values, and each dₖ is above 0.
func RotateRows(count, cols int, triangle, rows []Vector) {
	mustFit(cols > 0 && len(triangle) == TriangleSize(cols) && uint(count) <= uint(len(rows)/(cols+1)))
	active.rotateRows(count, cols, triangle, rows)
}

func rotateRowsGo(count, cols int, triangle, rows []Vector) {
	for i := range count {
		row, u := rows[i*(cols+1):][:cols+1], triangle
		for w, x := row[0], row[1:]; len(x) > 0; x, u = x[1:], u[len(x):] {
			for l, pivot := range &x[0] {
				before, gain := u[0][l], w[l]*pivot*pivot
				reciprocal := 1 / (before + gain)
				cos, sin := before*reciprocal, w[l]*pivot*reciprocal
				u[0][l], w[l] = before+gain, w[l]*cos
				// The short update lets no rounding build up in u, but cancels unless the row is the lighter.
				kept, taken := 1.0, pivot
				if !(before > gain) {
					kept, taken = cos, 0
				}
				for j := 1; j < len(x); j++ {
					xj, uj := x[j][l], u[j][l]
					x[j][l], u[j][l] = xj-pivot*uj, kept*uj+sin*(xj-taken*uj)
				}
			}
		}
	}
}

// The figures of [SolveTriangle].
const (
	FitResidual  = iota // the sum of squares that is left
	FitExplained        // and that which is not
	FitCondition        // ‖S·R⁻¹‖² in the Frobenius norm, where S has the norms of the columns of R
	FitCoef             // each coefficient in turn, and after each its standard error
)

// SolveTriangle fits the last column of a triangle on the others, and sets the
// 2·order + 1 figures of fit. If the first column is the ones, set intercept, and what
// it explains is left out. Least is added to the square of each norm. Room has 3·order
// Vectors.
func SolveTriangle(order int, fit, triangle, room []Vector, observations *Vector, intercept bool, least float64) {
	mustFit(order > 0 && len(fit) > 2*order && len(triangle) == TriangleSize(order) && len(room) >= 3*order)
	firstCounts := 1.0
	if intercept {
		firstCounts = 0
	}
	active.solveTriangle(order, fit, triangle, room, observations, firstCounts, float64(order-1), least)
}

func solveTriangleGo(order int, fit, triangle, room []Vector, observations *Vector, firstCounts, rank, least float64) {
	reciprocals, squares, z, last := room[:order], room[order:][:order], room[2*order:][:order], order-1
	for l := range Lanes {
		for j := range squares {
			squares[j][l] = least
		}
		explained, counts, u := 0.0, firstCounts, triangle
		for k := range last {
			d := u[0][l]
			reciprocals[k][l], squares[k][l] = 1/d, squares[k][l]+d
			for j := k + 1; j < order; j++ {
				squares[j][l] += d * u[j-k][l] * u[j-k][l]
			}
			explained += d * u[last-k][l] * u[last-k][l] * counts
			counts, u = 1, u[order-k:]
		}
		residual := u[0][l]
		condition, variance := (squares[last][l]+residual)/residual, residual/(observations[l]-rank)
		u = triangle
		for k := range last { // z is minus row k of U⁻¹
			for j := k + 1; j < order; j++ {
				z[j][l] = u[j-k][l]
			}
			u = u[order-k:]
			sum := reciprocals[k][l]
			for i, below := k+1, u; i < last; i, below = i+1, below[order-i:] {
				factor := z[i][l]
				sum += factor * reciprocals[i][l] * factor
				for j := i + 1; j < order; j++ {
					z[j][l] -= factor * below[j-i][l]
				}
			}
			coef := z[last][l]
			fit[FitCoef+2*k][l], fit[FitCoef+2*k+1][l] = coef, math.Sqrt(sum*variance)
			condition += squares[k][l] * (sum + coef/residual*coef)
		}
		fit[FitResidual][l], fit[FitExplained][l], fit[FitCondition][l] = residual, explained, condition
	}
}
