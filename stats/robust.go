package stats

type robustConfig struct{}
