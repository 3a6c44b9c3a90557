package stats

type searchConfig struct{}
