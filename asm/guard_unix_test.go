//go:build linux || darwin

package asm

import (
	"syscall"
	"testing"
	"unsafe"
)

// guarded returns memory with an unreadable page on either side.
func guarded(t *testing.T, n int) []float64 {
	page := syscall.Getpagesize()
	size := (8*n + page - 1) / page * page
	region, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Munmap(region) })
	if err := syscall.Mprotect(region[page:page+size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&region[page])), size/8)
}
