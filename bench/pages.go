package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cellblock-run/cellblock/bench/cdn"
)

// measureSmokePage times a whole process on each side, for each sound page of the corpus. Chromium
// has the lighter task: it stops at the load event, where the check goes on for 10 s of virtual time.
func measureSmokePage(r *rig) ([]row, error) {
	paths, _ := filepath.Glob(filepath.Join("integration", "testdata", "pages", "*.html")) // the pattern is sound
	server, err := cdn.Serve(filepath.Join("guest", "kit"))
	if err != nil {
		return nil, err
	}
	defer server.Close()
	var ours, peers []func() error
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		ours = append(ours, r.render(r.supervisor, path))
		peers = append(peers, r.chromium(server.Publish(filepath.Base(path), string(source))))
	}
	samples, err := r.interleave(len(paths), inTurn(ours), inTurn(peers))
	if err != nil {
		return nil, err
	}
	return []row{{
		work: fmt.Sprintf("Smoke render of an HTML page, whole process, median of %d pages", len(samples[0])), ours: samples[0].figure(),
		beside: "Headless Chromium, to the load event", peer: samples[1].figure(), atMost: 1.0 / 3,
	}}, nil
}

// chromium is work that loads a page of the loopback server. It is nil if Chromium is not installed.
func (r *rig) chromium(url string) func() error {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil
	}
	args := []string{
		"--headless", "--disable-gpu", "--enable-unsafe-swiftshader", "--no-first-run", "--user-data-dir=" + filepath.Join(r.scratch, "chromium"),
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--dump-dom", url,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	return func() error {
		out, err := exec.CommandContext(r.ctx, path, args...).Output()
		if err == nil && !bytes.Contains(out, []byte("<script")) {
			err = fmt.Errorf("printed %.200q", out)
		}
		if err != nil {
			return fmt.Errorf("chromium %s: %w", url, err)
		}
		return nil
	}
}
