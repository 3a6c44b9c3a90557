// Lsqdemo shows qrfit at work.
package main

import (
	"log"
	"os"
)

func main() {
	if err := showThreeGroups(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
