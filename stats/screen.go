package stats

type screenConfig struct{}
