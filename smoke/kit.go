package smoke

// Kit is a set of libraries to render with, other than the built-in one.
type Kit struct {
	// image is the path of its image.
	image string
}
