package stats

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/store"
	"github.com/qrfit/qrfit/mat"
)

// A storedHeader starts the JSON of a fit.
type storedHeader struct {
	Format  string
	Version int
}

var currentHeader = storedHeader{"qrfit.Fit", 1}

func (f *Fit) members(header *storedHeader, solution *infer.Stored, terms bool) store.Object {
	key := store.Key
	o := store.Object{
		key("format", &header.Format), key("version", &header.Version),
		key("response", &f.Response), key("names", &f.Names), key("aliased", &f.Aliased), key("cov_type", &f.CovType),
		key("coef", &f.Coef), key("se", &f.StdErr), key("t", &f.T), key("p", &f.P),
		key("n", &f.N), key("dropped", &f.Dropped), key("rank", &f.Rank), key("df_model", &f.DFModel), key("df_resid", &f.DFResid),
		key("has_constant", &f.HasConstant), key("weighted", &f.Weighted),
		key("r2", &f.R2), key("adj_r2", &f.AdjR2), key("f", &f.F), key("f_p", &f.FP),
		key("rss", &f.RSS), key("sigma", &f.Sigma), key("llf", &f.LogLik), key("aic", &f.AIC), key("bic", &f.BIC),
		key("omnibus", &f.Omnibus), key("omnibus_p", &f.OmnibusP), key("jarque_bera", &f.JarqueBera), key("jarque_bera_p", &f.JarqueBeraP),
		key("durbin_watson", &f.DurbinWatson), key("skew", &f.Skew), key("kurtosis", &f.Kurtosis),
		key("condition_number", &f.ConditionNumber), key("notes", &f.Notes),
	}
	if terms {
		o = append(o, key("terms", &f.Terms))
	}
	return append(o, solution.Members()...)
}

// MarshalJSON stores all of the fit but its residuals and fitted values, in a
// versioned format whose size does not depend on the number of rows.
func (f Fit) MarshalJSON() ([]byte, error) {
	return f.members(&currentHeader, infer.Store(f.solution), f.Terms != nil).MarshalJSON()
}

// UnmarshalJSON loads what [Fit.MarshalJSON] stored. Anything else is
// [mat.ErrFormat], and leaves f as it was.
func (f *Fit) UnmarshalJSON(data []byte) error {
	return replace(f, func(loaded *Fit) error { return loaded.load(data) })
}

// GobEncode stores the whole fit for encoding/gob, with its residuals and fitted values.
func (f Fit) GobEncode() ([]byte, error) { return f.withRows().MarshalJSON() }

// GobDecode loads what [Fit.GobEncode] stored.
func (f *Fit) GobDecode(data []byte) error {
	return replace(f, func(loaded *Fit) error {
		if err := loaded.withRows().UnmarshalJSON(data); err != nil || len(loaded.Residuals) == len(loaded.Fitted) {
			return err
		}
		return errors.New("the fit is damaged in its residuals")
	})
}

func (f *Fit) withRows() store.Object {
	return store.Object{store.Key("fit", f), store.Key("residuals", &f.Residuals), store.Key("fitted", &f.Fitted), store.Key("weightless", &f.weightless)}
}

// replace sets a result to what load makes of a zero one, unless that fails.
func replace[T any](result *T, load func(*T) error) error {
	var loaded T
	if err := load(&loaded); err != nil {
		return fmt.Errorf("%w: %v", mat.ErrFormat, err)
	}
	*result = loaded
	return nil
}

func (f *Fit) load(data []byte) (err error) {
	var header struct {
		storedHeader
		Terms json.RawMessage // the one member that may be absent
	}
	var solution infer.Stored
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return err
	case header.Format != currentHeader.Format:
		return errors.New("it is not a stored fit")
	case header.Version != currentHeader.Version:
		return fmt.Errorf("the fit has version %d, and this program reads version %d", header.Version, currentHeader.Version)
	}
	if err := f.members(&header.storedHeader, &solution, header.Terms != nil).UnmarshalJSON(data); err != nil {
		return err
	}
	kind := slices.Index(infer.KindNames[:], f.CovType)
	switch p := len(f.Names); {
	case len(f.Coef) != p || len(f.StdErr) != p || len(f.T) != p || len(f.P) != p || len(f.Aliased) != p:
		return errors.New("the fit is damaged in its coefficients")
	case f.N <= 0 || f.Dropped < 0 || f.DFResid < 0 || f.DFResid != f.N-int64(f.Rank) || f.DFModel != f.Rank && f.DFModel != f.Rank-1:
		return errors.New("the fit is damaged in its counts")
	case kind < 0:
		return errors.New("the fit is damaged in its covariance")
	}
	f.solution, err = solution.Load(f.Aliased, f.Rank, infer.Kind(kind), f.DFResid)
	return err
}
