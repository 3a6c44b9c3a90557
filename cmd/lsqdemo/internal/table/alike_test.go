package table

import (
	"strings"
	"testing"
)

func TestLookAlikes(t *testing.T) {
	for levels, want := range map[string]bool{
		"north,south,North.": true,
		"New York,newyork":   true,
		"west,ｗｅｓｔ":          true,
		"café,cafe\u0301":    true,
		"Ä,Ö,A":              false,
		"cafe\u0301,cafés":   false,
		"東京,大阪":              false,
	} {
		if _, _, got := lookAlikes(strings.Split(levels, ",")); got != want {
			t.Errorf("%q: %v, want %v", levels, got, want)
		}
	}
}
