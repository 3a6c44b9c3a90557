//go:build !purego

package asm

// Go itself needs NEON on arm64, so there is nothing to detect.
func available() []set { return []set{setNEON, setGo} }
