package rolling

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// rowsAtATime keeps rows in the cache while they are loaded or added.
const rowsAtATime = 32

// lanes are the cores of up to asm.Lanes successive runs, in the form of [asm.Vector].
//
// A core is a row of low parts and then the triangle of [1 X y]. The first row of that
// is the means, and the rest is the triangle of the centred columns. With their low
// parts the means serve as exact shifts.
type lanes struct {
	*job
	first, runs int            // the row at which the first run starts, and their number
	run         int            // the length of each, at most that of the job
	omitted     int            // rows of the first core that come from the tree, and are not loaded
	weightExp   [asm.Lanes]int // weights are held divided by 4^weightExp

	loaded, deviations, cores, centred, fit, room []asm.Vector
	reduction                                     solver.Reduction
	numbers                                       []float64 // one for each column
}

var idleLanes scratch.Pool[lanes]

func newLanes(j *job) *lanes {
	l := idleLanes.Get()
	l.job, l.deviations = j, vectors(l.deviations, rowsAtATime*j.cols)
	l.cores, l.fit, l.room = vectors(l.cores, j.depths()*l.coreSize()), vectors(l.fit, 2*j.cols+1), vectors(l.room, 3*j.cols)
	l.numbers = scratch.Zeros(l.numbers, j.cols)
	return l
}

func (l *lanes) release() {
	l.job = nil // a pool must not keep the caller's data alive
	idleLanes.Put(l)
}

// vectors returns n of any value, in the memory of old if that has room.
func vectors(old []asm.Vector, n int) []asm.Vector {
	if cap(old) < n {
		return make([]asm.Vector, n)
	}
	return old[:n]
}

func (l *lanes) coreSize() int { return l.cols + asm.TriangleSize(l.cols) }

func (l *lanes) core(depth int) (low, triangle []asm.Vector) {
	core := l.cores[depth*l.coreSize():][:l.coreSize()]
	return core[:l.cols], core[l.cols:]
}

// start returns the row at which a lane's run starts.
func (l *lanes) start(lane int) int { return l.first + lane*l.run }

// runFrom returns the length of the runs from row first on. The first runs of a wide fit,
// whose windows cost more than a few extra cores, are short, so that a few windows fill the
// lanes too. The number of windows has no say, since appended rows must change no bit.
func (j *job) runFrom(first int) int {
	const wide, growth = 128, 4
	done, end := first/asm.Lanes, j.run
	if done >= end || j.cols <= wide {
		return j.run
	}
	for end/growth > max(done, growth-1) {
		end /= growth
	}
	return end - done
}

// fitRuns fits the runs from row first on, but for windows with extreme values.
func (l *lanes) fitRuns(first int) {
	l.first, l.run, l.omitted = first, l.runFrom(first), 0
	l.runs = min(asm.Lanes, (l.rows-l.window-first)/l.run+1)
	if core := l.window - l.run + 1; core > 2*longestRun {
		l.omitted = core
	}
	l.loaded = vectors(l.loaded, (l.window+l.run-1-l.omitted)*l.cols)
	l.chooseWeightUnits()
	l.emptyCore()
	if before := l.run - 1; l.omitted == 0 {
		l.load(l.loaded, 0)
		l.extend(0, before, l.window)
	} else {
		l.loadCore()
		l.load(l.loaded[:before*l.cols], 0)
		l.load(l.loaded[before*l.cols:], l.window)
	}
	l.halve(l, 0, 0, l.run, min(l.run, l.windowsFrom(first)))
}

func (l *lanes) fork(depth int) {
	size := l.coreSize()
	copy(l.cores[(depth+1)*size:], l.cores[depth*size:][:size])
}

func (l *lanes) extend(depth, lo, hi int) {
	if lo >= l.window {
		lo, hi = lo-l.omitted, hi-l.omitted
	}
	low, triangle := l.core(depth)
	for ; lo < hi; lo += rowsAtATime {
		asm.AddRows(min(rowsAtATime, hi-lo), low, triangle, l.loaded[lo*l.cols:], l.deviations)
	}
}

func (l *lanes) finish(depth, first int) {
	low, triangle := l.core(depth)
	observations, fit, f := &low[0], l.fit, *l.Fits
	asm.SolveTriangle(l.cols, fit, triangle, l.room, observations, true, leastSquare)
	var lasts [asm.Lanes]int // where each window ends, if it is far from any verdict, as one of row 0 alone never is
	for lane, last := 0, l.first+first+l.window-1; lane < asm.Lanes && last < l.rows; lane, last = lane+1, last+l.run {
		if verdict.Clear(fit[asm.FitCondition][lane], l.cols) {
			lasts[lane] = last
		} else if l.unload(depth, lane, last) {
			l.solve(last, &l.reduction, l.numbers)
		}
	}
	traits := finished
	if !l.data.Intercept { // the means are a row like any other
		asm.RotateRows(1, l.cols-1, triangle[l.cols:], triangle[:l.cols])
		asm.SolveTriangle(l.cols-1, fit, triangle[l.cols:], l.room, observations, false, leastSquare)
		traits |= Uncentred
	}
	for lane, last := range &lasts {
		if last == 0 {
			continue
		}
		coef, stdErr := f.row(last)
		for k := range coef {
			coef[k], stdErr[k] = fit[asm.FitCoef+2*k][lane], fit[asm.FitCoef+2*k+1][lane]
		}
		f.R2[last] = verdict.Squares{Explained: fit[asm.FitExplained][lane], Residual: fit[asm.FitResidual][lane]}.R2()
		f.N[last], f.Traits[last] = int(observations[lane]), traits
	}
}
