package main

import "github.com/qrfit/qrfit/asm"

// spin does nothing but FMAs as wide as the kernels', and returns its flops.
func spin(turns int) float64 {
	switch asm.Kernels() {
	case "avx512":
		spin512(turns)
		return 12 * 16 * float64(turns)
	case "avx2":
		spin256(turns)
		return 12 * 8 * float64(turns)
	}
	return 0
}

func spin512(turns int)
func spin256(turns int)
