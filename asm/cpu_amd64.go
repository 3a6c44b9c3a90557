//go:build !purego

package asm

import "golang.org/x/sys/cpu"

// available lists the sets that this processor can run, best first.
func available() []set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return []set{setGo}
	case !cpu.X86.HasAVX512F:
		return []set{setAVX2, setGo}
	}
	return []set{setAVX512, setAVX2, setGo}
}
