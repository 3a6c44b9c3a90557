package verdict

import "math"

// Squares divide the sum of squares of a response: about its mean if the model
// spans a constant, and otherwise about 0.
type Squares struct {
	Explained, Residual float64 // the residual one is 0 for a perfect fit
	DFModel             int     // the rank, less any constant
	Constant            bool    // the response is
}

// Partition returns the squares of a model that leaves y a residual of the given norm.
func Partition(y *Norms, residual float64, rank int, spansConstant bool) Squares {
	s, total := Squares{Residual: residual * residual, DFModel: rank, Constant: y.Constant()}, y.Raw
	if spansConstant {
		total, s.DFModel = y.Centred, rank-1
	}
	if s.DFModel > 0 {
		s.Explained = max((total-residual)*(total+residual), 0)
	}
	return s
}

// R2 returns the share that is explained, which a constant response does not have.
func (s Squares) R2() float64 {
	if s.Constant {
		return math.NaN()
	}
	return s.Explained / (s.Explained + s.Residual)
}

// LogLikelihood returns that of normal errors, for n observations whose residual
// has the norm residual·2^exp and whose weights have Σ ln w = logWeights. A perfect
// fit has none.
func LogLikelihood(residual float64, exp int, n int64, logWeights float64) float64 {
	if residual == 0 {
		return math.NaN()
	}
	rows := float64(n)
	return logWeights/2 - rows/2*(math.Log(2*math.Pi*residual*residual/rows)+float64(2*exp)*math.Ln2+1)
}
