package verdict

// Clear reports whether no verdict is near, for a triangle R of [1 X y]: no column is
// dependent or constant, no fit is perfect, and X alone spans no constant. With S for
// the norms of the columns as given, squares is ‖S·R⁻¹‖² in the Frobenius norm. No
// relation among the columns has a bulk above √(cols·squares) times its remainder.
func Clear(squares float64, cols int) bool {
	const limit = 1 / (4 * RankTolerance)
	return float64(cols)*squares < limit*limit
}
