package main

import (
	"strings"

	"github.com/qrfit/qrfit/stats"
)

// reportFit has the figures of the diagnostics too, unless those are nil.
func reportFit(f *stats.Fit, d *stats.Diagnostics, level float64) jsonObject {
	lower, upper, _ := f.ConfInt(level) // parseLevel has checked it
	coefficients := make([]jsonObject, len(f.Names))
	for j, name := range f.Names {
		coefficients[j] = jsonObject{
			{"name", name}, {"estimate", f.Coef[j]}, {"se", f.StdErr[j]}, {"t", f.T[j]}, {"p", f.P[j]},
			{"lower", lower[j]}, {"upper", upper[j]}, {"aliased", f.Aliased[j]},
		}
		if d != nil {
			coefficients[j] = append(coefficients[j], member{"vif", d.VIF[j]})
		}
	}
	terms := convert(f.Terms, func(t stats.TermTest) jsonObject {
		return jsonObject{{"name", t.Name}, {"df", t.DF}, {"f", t.F}, {"p", t.P}}
	})
	report := jsonObject{
		{"response", f.Response}, {"cov_type", f.CovType}, {"level", level}, {"n", f.N}, {"dropped", f.Dropped},
		{"rank", f.Rank}, {"df_model", f.DFModel}, {"df_resid", f.DFResid}, {"has_constant", f.HasConstant},
		{"coefficients", coefficients}, {"terms", terms},
		{"r2", f.R2}, {"adj_r2", f.AdjR2}, {"f", f.F}, {"f_p", f.FP}, {"rss", f.RSS}, {"sigma", f.Sigma},
		{"llf", f.LogLik}, {"aic", f.AIC}, {"bic", f.BIC},
		{"omnibus", f.Omnibus}, {"omnibus_p", f.OmnibusP}, {"durbin_watson", f.DurbinWatson},
		{"jarque_bera", f.JarqueBera}, {"jarque_bera_p", f.JarqueBeraP}, {"skew", f.Skew}, {"kurtosis", f.Kurtosis},
		{"condition_number", f.ConditionNumber},
	}
	if d != nil {
		report = append(report, member{"breusch_pagan", d.BreuschPagan}, member{"breusch_pagan_p", d.BreuschPaganP})
	}
	return append(report, member{"notes", array(f.Notes)})
}

func reportScreen(s *stats.Screening) jsonObject {
	columns := convert(s.Columns, func(c stats.ScreenedColumn) jsonObject {
		return jsonObject{
			{"name", c.Name}, {"n", c.N}, {"df", c.DF}, {"r2", c.R2}, {"slope", c.Slope}, {"intercept", c.Intercept},
			{"p", c.P}, {"q", c.Q}, {"reason", c.Reason},
		}
	})
	return jsonObject{{"response", s.Response}, {"columns", columns}, {"notes", array(s.Notes)}}
}

func reportSelection(s *stats.Selection, fit jsonObject) jsonObject {
	step := func(s stats.Step) jsonObject {
		return jsonObject{{"action", s.Action}, {"term", s.Term}, {"n", s.N}, {"r2", s.R2}, {"criterion", s.Criterion}}
	}
	return jsonObject{
		{"criterion", strings.ToLower(s.Criterion.String())}, {"n", s.Fit.N}, {"selected", array(s.Terms)},
		{"start", step(s.Start)}, {"steps", convert(s.Steps, step)}, {"notes", array(s.Notes)}, {"fit", fit},
	}
}
