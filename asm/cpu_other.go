//go:build purego || !(amd64 || arm64)

package asm

func available() []set { return []set{setGo} }
