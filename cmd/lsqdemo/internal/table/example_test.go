package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
)

func ExampleRead() {
	const text = `Pay in 2024
name;pay;rank;years
Ana;61,5;Lecturer;3
Bo;98,2;Prof;NA
Cem;90;Prof;17
`
	t, err := table.Read(table.File{Reader: strings.NewReader(text), Name: "pay.csv"}, table.Spec{Response: "pay"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Names, t.X, t.Y)
	fmt.Println(strings.Join(t.Notes, "\n"))
	// Output:
	// [rank[Prof] years] [0 3 1 NaN 1 17] [61.5 98.2 90]
	// Skipped 1 title line above the header, which is on line 2.
	// Column "rank" is a category of 2 levels, against the baseline "Lecturer".
	// Column "name": left out as row labels, since the text is mostly distinct; -x or -factor makes it a category.
}
