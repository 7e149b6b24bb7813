package integration

import (
	"os"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testpg.CloseShared()
	os.Exit(code)
}
