package rule

// Derived is a value with the inputs that it was made from. It is unknown or secret if one of those is.
type Derived[T any] struct {
	Value T
	Reads []Path
}

// Derive pairs a value with the inputs that it was made from.
func Derive[T any](value T, reads ...Path) Derived[T] { return Derived[T]{value, reads} }
