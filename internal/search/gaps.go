package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A projection bounds what each column x would explain on its own rows. Let the model's
// columns and y be Q·R, let c = Qᵀx = R⁻ᵀ·(their products with x), and let G be the
// rows of Q where x is missing. On the other rows, [Q x] has the Gram matrix
//
//	⎡ I − GᵀG   c  ⎤
//	⎣   cᵀ     xᵀx ⎦
//
// whose Cholesky factor gives the RSS with x and without. Taking the matrix's rounding
// error off its diagonal can only lower an RSS, which makes it a bound.
type projection struct {
	*products
	columns []int     // of Q, with y last
	inverse []float64 // R⁻¹, column-major
	err     float64   // of the Gram matrix, relative to the peaks
	q       []float64 // row-major, if there are gaps
	stride  int       // of q and of the Gram matrix, with room for c
}

// A gain bounds what a column does to the RSS. Its figures are NaN if nothing is known.
type gain struct {
	lost         int     // how many of the model's rows it lacks, or −1 if it is no candidate
	share        float64 // the most that it explains
	before       float64 // the most that the model leaves on the column's rows, as a share of the whole RSS
	cancellation float64 // its size over that of its remainder
}

// rowBounds is like triangleBounds, but returns the gappy columns too, with bounds on their scores.
func (c *contest) rowBounds(terms []int) (others []candidate) {
	e, current := c.rows, c.current
	if c.err = e.update(); c.err != nil {
		return nil
	}
	for j := range e.gains {
		e.gains[j] = gain{-1, math.NaN(), math.NaN(), math.NaN()}
	}
	open := terms[:0]
	c.starved = c.starved[:0]
	for _, term := range terms {
		columns, lost := c.Terms[term].Columns, 0
		if e.gappy {
			lost = e.products.missing(columns...)
		}
		switch {
		case e.redundant[term]:
		case !c.enoughRows(current.n-int64(lost), current.rank+1):
			c.starved = append(c.starved, term)
		case len(columns) > 1:
			others = append(others, candidate{term, math.Inf(-1)})
		default:
			open, e.gains[columns[0]].lost = append(open, term), lost
		}
	}
	e.project(c.model).bound(e.gains)
	e.cost += float64(len(e.gains)) * float64(2*current.rank*current.rank+25*readCost)
	for _, term := range open {
		g, from := &e.gains[c.Terms[term].Columns[0]], current
		from.n, from.residual = current.n-int64(g.lost), current.residual*math.Sqrt(g.before)
		switch left := leastResidual(from, from.residual*math.Sqrt(g.share), g.cancellation); {
		case g.lost == 0:
			c.singles = append(c.singles, candidate{term, left})
		case left == 0:
			others = append(others, candidate{term, math.Inf(-1)})
		default:
			others = append(others, candidate{term, c.score(from, from.rank+1, left)})
		}
	}
	return others
}

// project takes R⁻¹ from the model's tableau. The next call overwrites the result.
func (e *rowEngine) project(t *tableau) *projection {
	const sumError = 1e-12 // relative, of a product over any number of rows
	p, k := &e.projection, t.rank+1
	p.products, p.columns, p.stride, p.err = e.products, p.columns[:0], wholeVectors(k+1), 0
	p.inverse = slices.Grow(p.inverse[:0], k*k)[:k*k]
	clear(p.inverse)
	for j := range k {
		place, diagonal := t.response(), 0.0
		if j < t.rank {
			place, diagonal = j, t.rows[j][j]
		} else {
			diagonal = t.remainder(place)
		}
		p.columns = append(p.columns, t.columns[place].number)
		inverse := p.inverse[j*k:][:j+1]
		for i, c := range t.regress(place, j) {
			inverse[i] = fold.Ldexp(-c/diagonal, -t.columns[i].exp)
		}
		inverse[j] = fold.Ldexp(1/diagonal, -t.columns[place].exp)
		if sums := p.with[0]; t.intercept && j > 0 { // the products have shifts of their own
			inverse[0] = 0
			for i := 1; i <= j; i++ {
				inverse[0] -= inverse[i] * sums[p.columns[i]] / p.squares[0]
			}
		}
		bulk := 0.0
		for i, v := range inverse {
			bulk += math.Abs(v) * p.peakNorm(p.columns[i])
		}
		p.err = math.Hypot(p.err, sumError*bulk)
	}
	if e.gappy {
		e.formQ()
	}
	return p
}

// formQ passes over runs of rows that have no gap.
func (e *rowEngine) formQ() {
	const height = 64
	p := &e.projection
	rows, k := len(p.roots), len(p.columns)
	y, yStride, _ := e.search.Data.Y.Raw()
	room := gainRooms.Get()
	defer gainRooms.Put(room)
	p.q, room.gathered, room.transposed = scratch.Aligned(p.q, rows*p.stride), scratch.Aligned(room.gathered, height*p.stride), scratch.Aligned(room.transposed, height*p.stride)
	z, q := room.gathered, room.transposed
	for top := 0; top < rows; top += height {
		if p.anyGap[top/64]&p.observed[top/64] == 0 {
			continue
		}
		roots := p.roots[top:min(top+height, rows)]
		for j, column := range p.columns {
			dst, from, step := z[j*height:][:len(roots)], y, yStride
			if column == 0 {
				copy(dst, roots)
				continue
			} else if j < k-1 {
				from, step = e.store[rows*slices.Index(e.held, column):], 1
			}
			asm.Pack(len(dst), 1, dst, 0, from[top*step:], step, 1, p.shift[column:])
			asm.Weigh(dst, roots)
		}
		clear(q)
		asm.Product(len(roots), k, k, 1, z, height, p.inverse, k, q, height)
		asm.Pack(p.stride, len(roots), p.q[top*p.stride:], p.stride, q, height, 1, nil)
	}
}

// peakNorm is NaN if the column's products may have left the range of a float64.
func (p *products) peakNorm(column int) float64 {
	if norm := math.Sqrt(p.peaks[column]); norm > 0 && fold.Moderate(norm) {
		return norm
	}
	return math.NaN()
}

// bound fills in the gains of the candidates.
func (p *projection) bound(gains []gain) {
	const strip = 96
	if !(p.err < 1) {
		return
	}
	k, work, strips := len(p.columns), 0.0, parallel.Chunks(len(gains), strip, asm.Lanes)
	for _, g := range gains {
		work += float64(g.lost+1) * float64(2*k*k+readCost)
	}
	parallel.For(strips.Parts, p.search.Threads.Workers(work), func(part int) {
		if p.search.cancelled() {
			return
		}
		lo, hi := strips.Part(part)
		room := gainRooms.Get()
		defer gainRooms.Put(room)
		room.products, room.coordinates = scratch.Aligned(room.products, strip*p.stride), scratch.Aligned(room.coordinates, strip*p.stride)
		clear(room.coordinates)
		for i, column := range p.columns {
			copy(room.products[i*strip:], p.with[column][lo:hi])
		}
		asm.Product(hi-lo, k, k, 1, room.products, strip, p.inverse, k, room.coordinates, strip)
		for j := lo; j < hi; j++ {
			if gains[j].lost >= 0 {
				p.boundColumn(&gains[j], room, j, room.coordinates[j-lo:], strip)
			}
		}
	})
}

type gainRoom struct {
	products, coordinates, gram, gathered, transposed, pivots, factors []float64
	rows                                                               []int
}

var gainRooms scratch.Pool[gainRoom]

// boundColumn bounds one column, whose coordinates c lie step apart.
func (p *projection) boundColumn(g *gain, room *gainRoom, column int, c []float64, step int) {
	y, norm := len(p.columns)-1, p.peakNorm(column)
	upper, lower, inModel, alongY := 1+p.err, 1-p.err, 0.0, 0.0
	if g.before = 1; g.lost > 0 {
		upper, lower, inModel, alongY = p.eliminate(room, column, c, step)
		g.before = upper
	} else {
		for i := range y {
			inModel += c[i*step] * c[i*step]
		}
		inModel, alongY = inModel/lower, c[y*step]*c[y*step]/lower
	}
	if remainder := p.squares[column] - p.err*norm*norm - inModel; remainder > 0 {
		g.share = 1 - lower*(1-alongY/remainder)/upper
		g.cancellation = (norm + math.Abs(p.shift[column])*math.Sqrt(p.peaks[0])) / math.Sqrt(remainder)
	}
}

// eliminate factors I − GᵀG as L·D·Lᵀ, with c as a further row. It returns an upper and a
// lower bound on the model's RSS, and the squares of x along the model and along its residual.
func (p *projection) eliminate(room *gainRoom, column int, c []float64, step int) (upper, lower, inModel, alongY float64) {
	k, stride := len(p.columns), p.stride
	y, gram := k-1, p.gram(room, column)
	upper = gram[y*stride+y] + 5*p.err
	for j := range k {
		if gram[j*stride+k] = c[j*step]; j < y {
			upper -= gram[j*stride+y] * gram[j*stride+y]
		}
	}
	room.pivots, room.factors = scratch.Aligned(room.pivots, k), scratch.Aligned(room.factors, k)
	for j := range k {
		for i, reciprocal := range room.pivots[:j] {
			room.factors[i] = gram[i*stride+j] * reciprocal
		}
		top, own := j&^(asm.Lanes-1), gram[j*stride:][:stride]
		asm.Product(stride-top, 1, j, -1, gram[top:], stride, room.factors, 0, own[top:], 0)
		if lower = own[j]; !(lower > 0) {
			return 0, 0, math.NaN(), 0
		}
		room.pivots[j] = 1 / lower
		inModel, alongY = inModel+alongY, own[k]*own[k]*room.pivots[j]
	}
	return upper, lower, inModel, alongY
}

// gram returns (1 − err)·I − GᵀG, in the lower triangle of a column-major matrix.
func (p *projection) gram(room *gainRoom, column int) []float64 {
	const batch, transposedStride = 128, 128 + asm.Lanes
	k, stride := len(p.columns), p.stride
	room.gram = scratch.Aligned(room.gram, stride*stride)
	room.gathered, room.transposed = scratch.Aligned(room.gathered, batch*stride), scratch.Aligned(room.transposed, stride*transposedStride)
	gram, gathered, q := room.gram, room.gathered, p.q
	clear(gram)
	room.rows = p.appendMissing(room.rows[:0], column)
	for rows := range slices.Chunk(room.rows, batch) {
		for n, i := range rows {
			copy(gathered[n*stride:][:stride], q[i*stride:])
		}
		height := wholeVectors(len(rows))
		clear(gathered[len(rows)*stride : height*stride])
		asm.Pack(height, k, room.transposed, transposedStride, gathered, stride, 1, nil)
		asm.Gram(height, 0, k, room.transposed, transposedStride, gram, stride, new(asm.Ahead))
	}
	asm.Axpy(-2, gram, gram)
	for j := range k {
		gram[j*stride+j] += 1 - p.err
	}
	return gram
}
