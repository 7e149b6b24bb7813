package meter

import "testing"

func FuzzSocketMemory(f *testing.F) {
	f.Add(append([]byte{5, 0, 1, 0, 9, 0, 0, 0, 36, 0, 7, 0, 3}, make([]byte, 31)...))
	f.Fuzz(func(t *testing.T, attributes []byte) {
		if held, ok := socketMemory(attributes, 7); held < 0 || !ok && held != 0 || ok && len(attributes) < 36 {
			t.Errorf("got %d, %t", held, ok)
		}
	})
}
