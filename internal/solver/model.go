package solver

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A Model is a reduction whose rank has been decided. Its vectors have an element
// for every column of [1 X Y], and all are scaled.
type Model struct {
	r       Reduction
	echelon verdict.Echelon
	data    Problem // without rows if the model has only its reduction

	first      int             // the column of coefficient 0
	designCols int             // those of [1 X], and so the column of response 0
	anchor     int             // the column of ones that comes first, or −1
	origin     []float64       // the shifts, scaled; once the rank is decided, all 0 without an anchor
	norms      []verdict.Norms // of each column
	sensitivity

	spansConstant, constantJudged bool // if there is no anchor

	shifted     fold.Triangle // the triangle as it was, if the shifts had to go back for good
	unpenalised fold.Triangle // of the columns as given, if there are penalties and no rows

	// Models of the same observations, which are made on demand.
	unweighted *Model // for a verdict
	onesFirst  *Model // for a shortest solution

	top, centred []float64 // the first row of the shifted triangle, and the norms of the columns below it
	estimate     Estimate
	basis        Basis
	shortest     *constraints
	dual         fold.Triangle // the memory of shortest.factor
}

var idleModels scratch.Pool[Model]

// ErrNoObservations is the failure of a problem in which no row counts.
var ErrNoObservations = fmt.Errorf("%w: every weight is 0", mat.ErrTooFewRows)

// New reads a problem and decides its rank. What will be asked of it sets the limit: the
// worst conditioning at which it may take the quicker of the two routes to its triangle.
func New(p *Problem) (*Model, error) {
	if !p.CoefficientsOnly {
		return newModel(p, forInference)
	}
	_, responses := p.Y.Dims()
	limit := forCoefficients
	limit.single = responses == 1 && !p.shared // each response would need passes of its own
	return newModel(p, limit)
}

func newModel(p *Problem, limit gramLimit) (*Model, error) {
	m := idleModels.Get()
	m.data = *p
	err := m.r.triangulate(&m.data, limit)
	if err == nil && m.r.N == 0 {
		err = ErrNoObservations
	}
	if err != nil {
		m.Release()
		return nil, err
	}
	_, responses := p.Y.Dims()
	m.decide(responses, verdict.NoDiscount) // weights need no allowance, since it can refit without them
	if m.r.byCholesky() && !m.refinable() {
		m.Release()
		return newModel(p, foldOnly)
	}
	return m, nil
}

// FromReduction returns the model of a reduction of one response and at least one
// observation, which it only reads. P has the options of the model, and no rows, so
// the model cannot refine.
func FromReduction(r *Reduction, p *Problem) *Model {
	m := idleModels.Get()
	m.r.Copy(r)
	m.data = *p
	m.decide(1, r.Discount())
	return m
}

// Discount returns the [verdict.Discount] of the reduction's weights.
func (r *Reduction) Discount() float64 {
	if !r.Weighted {
		return verdict.NoDiscount
	}
	return verdict.Discount(r.Data[0], r.Exponent(0), r.N, r.LogWeights)
}

// Release offers the memory of m, of its estimate and of its basis for reuse.
func (m *Model) Release() {
	if m.unweighted != nil {
		m.unweighted.Release()
	}
	if m.onesFirst != nil {
		m.onesFirst.Release()
	}
	m.data, m.unweighted, m.onesFirst, m.shortest = Problem{}, nil, nil, nil
	idleModels.Put(m)
}

// decide gives the triangle its verdicts. The discount is that of [verdict.Discount].
func (m *Model) decide(responses int, discount float64) {
	m.first, m.designCols, m.constantJudged = 1, m.r.Cols-responses, false
	if m.data.Intercept {
		m.first = 0
	}
	if j := m.data.replaced; j != 0 {
		m.r.Shift[j] = 0 // which leaves its column zeros
	}
	rows := m.r.N + m.penalise()
	m.origin, m.top = m.r.Origins(m.origin), append(m.top[:0], m.r.Row(0)...)
	m.centred = m.r.NormsBelowTop(m.centred)
	m.anchor = -1
	if m.first == 0 || m.first < m.designCols && m.isOnes(m.first) {
		m.anchor = m.first
	}
	m.measure(discount)
	m.keepShifted()

	// The rank is that of the columns as given, so it is found with the shifts put back.
	m.unshiftTop()
	m.chooseColumns(rows)
	m.reshiftTop()
	m.measureSensitivity()
}

// unshiftTop turns the triangle into that of the columns as given. Only its first row changes.
func (m *Model) unshiftTop() {
	row := m.r.Row(0)
	for j, top := range m.top {
		row[j] = top + m.top[0]*m.origin[j]
	}
}

// reshiftTop undoes that if there is an anchor, which is kept first, so that its row has met no
// rotation. Without one the shifts stay in, and every origin becomes 0.
func (m *Model) reshiftTop() {
	if m.anchor < 0 {
		clear(m.origin)
		return
	}
	copy(m.r.Row(0)[m.anchor+1:], m.top[m.anchor+1:])
	m.origin[m.anchor] = 0
}

// chooseColumns applies the rank rule to a triangle of so many rows.
func (m *Model) chooseColumns(rows int64) {
	m.echelon.Scan(&m.r.Triangle, m.norms, m.first, m.designCols, rows)
	if kept := m.keptWithoutWeights(); kept != nil {
		m.echelon.Impose(kept)
	} else if !m.data.Powers {
		m.echelon.Exchange(m.first, m.designCols)
	}
	if kept := m.keptWithPenalties(); kept != nil {
		m.echelon.Impose(kept)
	}
}

// measure sets the norms of the columns.
func (m *Model) measure(discount float64) {
	m.norms = scratch.Zeros(m.norms, m.r.Cols)
	m.norms[0].Measure(0, m.top[0], 0, discount, m.anchor >= 0) // the ones, as zeros with a shift of 1
	for j := 1; j < m.r.Cols; j++ {
		m.norms[j].Measure(m.top[j], m.top[0]*m.origin[j], m.centred[j], discount, m.anchor >= 0)
	}
	if m.anchor >= 0 {
		m.norms[m.anchor].Ones = true
	}
}

func (m *Model) isOnes(j int) bool {
	return m.top[j] == 0 && m.centred[j] == 0 && m.r.Shift[j] == 1 && m.r.Unit(j) == 0
}

// N returns the number of observations.
func (m *Model) N() int64 { return m.r.N }

// Width returns the number of coefficients, those aliased included.
func (m *Model) Width() int { return m.designCols - m.first }

// Rank returns the number of coefficients that are not aliased.
func (m *Model) Rank() int { return len(m.echelon.Kept) }

// Kept returns the number of the i-th such coefficient.
func (m *Model) Kept(i int) int { return m.echelon.Kept[i] - m.first }

// Aliased reports whether coefficient j is aliased.
func (m *Model) Aliased(j int) bool { return m.Rank() < m.Width() && !m.echelon.Keeps(m.first+j) }

// AppendAliased appends the numbers of the aliased coefficients.
func (m *Model) AppendAliased(aliased []int) []int {
	for j := 0; j < m.Width() && m.Rank() < m.Width(); j++ {
		if m.Aliased(j) {
			aliased = append(aliased, j)
		}
	}
	return aliased
}

// Data returns the problem, which has no rows if the model came from a reduction.
func (m *Model) Data() *Problem { return &m.data }

// HasRows reports whether the model can read its rows again.
func (m *Model) HasRows() bool {
	rows, _ := m.data.Dims()
	return rows > 0
}

// Weighted reports whether the observations have weights.
func (m *Model) Weighted() bool { return m.data.Weights != nil || m.r.Weighted }

// LogWeights returns Σ ln w over the observations.
func (m *Model) LogWeights() float64 {
	if m.data.Weights != nil && !m.r.Weighted {
		m.r.Weighted, m.r.LogWeights = true, m.data.logWeights(m.r.N)
	}
	return m.r.LogWeights
}

// Unit returns the e for which the column of coefficient j is held divided by 2^e.
func (m *Model) Unit(j int) int { return m.r.Unit(m.first + j) }

// Weights returns the scaled norm of the weighted ones, and the e for which the
// weights are held divided by 4^e.
func (m *Model) Weights() (norm float64, unit int) { return m.norms[0].Raw, m.r.Exponent(0) }

// Norms returns the scaled norms of the column of coefficient j.
func (m *Model) Norms(j int) *verdict.Norms { return &m.norms[m.first+j] }

// RawRow sets dst to row i of the scaled triangle of the columns as given, from
// coefficient 0 on.
func (m *Model) RawRow(dst []float64, i int) {
	row := m.r.Row(i)
	copy(dst, row[m.first:])
	for j := 0; i == 0 && m.anchor >= 0 && j < len(dst); j++ {
		dst[j] += row[m.anchor] * m.origin[m.first+j]
	}
}

// unanchor turns coefficients of the shifted columns into those of the columns as
// given. Only the anchor's changes.
func (m *Model) unanchor(coef []wide.Float) {
	for j := 0; m.anchor >= 0 && j < len(coef); j++ {
		if c := coef[j]; c.Hi != 0 && m.origin[j] != 0 {
			coef[m.anchor] = coef[m.anchor].Add(c.Mul(wide.Float{Hi: -m.origin[j]}))
		}
	}
}
