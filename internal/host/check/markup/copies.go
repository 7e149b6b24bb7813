package markup

// maxCopied is how many elements the <use> elements of a preview may make.
const maxCopied = 50_000

// copies counts what a browser makes of <use>, which can double a drawing at each step.
type copies struct {
	elements []drawnElement
	byID     map[string][]int
}

type drawnElement struct {
	depth int
	uses  string
}

func newCopies() *copies { return &copies{byID: map[string][]int{}} }

// element adds the next element of the document.
func (c *copies) element(depth int, id string) {
	if id != "" {
		c.byID[id] = append(c.byID[id], len(c.elements))
	}
	c.elements = append(c.elements, drawnElement{depth: depth})
}

// use says that the last element copies the one with that id.
func (c *copies) use(id string) { c.elements[len(c.elements)-1].uses = id }

// bounded makes the copies as a browser would, until there are too many. A cycle always has.
func (c *copies) bounded() bool {
	var pending []string
	for _, e := range c.elements {
		pending = append(pending, e.uses)
	}
	for made := 0; len(pending) > 0; pending = pending[1:] {
		for _, first := range c.byID[pending[0]] {
			for at := first; at == first || at < len(c.elements) && c.elements[at].depth > c.elements[first].depth; at++ {
				if made++; made > maxCopied {
					return false
				}
				pending = append(pending, c.elements[at].uses)
			}
		}
	}
	return true
}
