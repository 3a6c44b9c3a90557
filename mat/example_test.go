package mat_test

import (
	"fmt"

	"github.com/qrfit/qrfit/mat"
)

func Example() {
	x := mat.NewDense(3, 2, []float64{
		1, 0.5,
		1, -2,
		1, 10,
	})
	fmt.Println(mat.Mul(x.T(), x))
	fmt.Println(mat.MulVec(x.Slice(1, 3, 0, 2), []float64{1, 2}))
	// Output:
	// [  3     8.5]
	// [8.5  104.25]
	// [-3 21]
}

func ExampleDense_String() {
	fmt.Println(mat.NewDense(1, 100, nil))
	// Output:
	// [0  0  0  0  0  ...  0  0  0  0  0]
	// (1 × 100)
}
