//go:build !amd64

package main

// spin has no FMA loop for this architecture, so the report gives no share of the peak.
func spin(int) float64 { return 0 }
