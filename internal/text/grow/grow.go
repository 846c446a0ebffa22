// Package grow appends to lists that can get an item for each byte of a text.
package grow

import "slices"

// Append doubles a full list. The built-in append adds only a quarter to a long
// one, and so allocates and copies five times its final size.
func Append[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, max(len(list), 8))
	}
	return append(list, item)
}
