package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/spf13/pflag"
)

// metadataFlag is --meta. It is nil unless that was given.
type metadataFlag map[string]string

func (f *metadataFlag) add(flags *pflag.FlagSet, usage string) {
	flags.Func("meta", usage+"; may be repeated", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if _, repeated := (*f)[key]; !ok {
			return errors.New("want KEY=VALUE, such as user=ada")
		} else if repeated {
			return fmt.Errorf("the key %.80q is given twice", key)
		} else if *f == nil {
			*f = metadataFlag{}
		}
		(*f)[key] = value
		return nil
	})
}

// describeMetadata is one line. A value is quoted unless it is one plain word.
func describeMetadata(metadata cell.Metadata) string {
	pairs := metadata.Map()
	var words []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		value := pairs[key]
		if quoted := strconv.Quote(value); quoted != `"`+value+`"` || value == "" || strings.Contains(value, " ") {
			value = quoted
		}
		words = append(words, key+"="+value)
	}
	return strings.Join(words, " ")
}
