package table

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name                    string
		rows, columns, decimals int
		quoted                  bool
	}{
		{"plain", 1_000_000, 10, 6, false},
		{"17digits", 1_000_000, 10, 16, false},
		{"quoted", 1_000_000, 10, 6, true},
		{"wide", 500, 20_000, 6, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := []byte("y")
			for j := range c.columns {
				data = fmt.Appendf(data, ",x%d", j)
			}
			for range c.rows {
				data = strconv.AppendFloat(append(data, '\n'), rng.NormFloat64(), 'g', 15, 64)
				for j := range c.columns {
					if data = append(data, ','); c.quoted && j == 0 {
						data = fmt.Appendf(data, `"site %d"`, rng.IntN(2))
					} else {
						data = strconv.AppendFloat(data, rng.NormFloat64(), 'f', c.decimals, 64)
					}
				}
			}
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Read(File{Reader: bytes.NewReader(data)}, justY); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
