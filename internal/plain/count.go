package plain

import "fmt"

// Plural returns a regular noun in the form that suits n of them.
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Count returns a number with its noun, as in "1 row" and "2 rows".
func Count[N int | int64](n N, noun string) string { return fmt.Sprint(n, " ", Plural(n, noun)) }
