// Package cdn serves HTML pages to a browser on the loopback interface, with the
// libraries that they ask CDNs for taken from installed packages. Nothing is fetched.
// It shares no code with the render kit, so that each checks the other.
package cdn

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// Server is the loopback server.
type Server struct {
	*httptest.Server
	kit     string
	pages   sync.Map
	modules sync.Map
}

var (
	address = regexp.MustCompile(`(?:https?:)?//(cdn\.jsdelivr\.net|unpkg\.com|cdnjs\.cloudflare\.com|esm\.sh|cdn\.skypack\.dev|cdn\.tailwindcss\.com|d3js\.org|code\.jquery\.com)`)
	layouts = []*regexp.Regexp{
		regexp.MustCompile(`^(?:cdn\.jsdelivr\.net/npm|unpkg\.com|esm\.sh|cdn\.skypack\.dev)/((?:@[^/]+/)?[^/@]+)@?([^/]*)/?(.*)`),
		regexp.MustCompile(`^cdnjs\.cloudflare\.com/ajax/libs/([^/]+)/([^/]+)/(.*)`),
		regexp.MustCompile(`^d3js\.org/(d3)\.v(\d+)()`),
		regexp.MustCompile(`^code\.jquery\.com/(jquery)-([\d.]+)()`),
		regexp.MustCompile(`^cdn\.(tailwindcss)\.com()()`),
	}
)

// installed gives the folder for a name and the start of a version, where that is not the name.
var installed = [][3]string{
	{"chart.js", "3", "chart.js-3"}, {"three.js", "", "three-r128"}, {"three", "0.128", "three-r128"}, {"react", "18", "react-18"},
	{"react-dom", "18", "react-dom-18"}, {"recharts", "2", "recharts-2"}, {"lodash.js", "", "lodash"}, {"moment.js", "", "moment"},
	{"p5.js", "", "p5"}, {"sortable", "", "sortablejs"},
	{"highlight.js", "", "@highlightjs/cdn-assets"}, {"babel-standalone", "", "@babel/standalone"}, {"tailwindcss", "", "@tailwindcss/browser"},
}

// mains are the files that a CDN gives for a package's own name.
var mains = map[string]string{
	"chart.js": "dist/chart.umd.js", "chart.js-3": "dist/chart.min.js", "d3": "dist/d3.min.js", "jquery": "dist/jquery.min.js",
	"lucide": "dist/umd/lucide.min.js", "marked": "lib/marked.umd.js", "lodash": "lodash.min.js", "vue": "dist/vue.global.js",
	"chartjs-plugin-datalabels": "dist/chartjs-plugin-datalabels.min.js", "canvas-confetti": "dist/confetti.browser.js",
	"@tailwindcss/browser": "dist/index.global.js", "feather-icons": "dist/feather.min.js", "sweetalert2": "dist/sweetalert2.all.min.js",
}

// Serve starts a server for the packages under kit, the folder of the render kit.
func Serve(kit string) (*Server, error) {
	dir, err := filepath.Abs(kit)
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "node_modules", "@babel", "standalone"))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run npm ci in %s", err, kit)
	}
	s := &Server{kit: dir}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /page/{name}", func(w http.ResponseWriter, r *http.Request) {
		// Whatever address a page names, nothing but this server is asked.
		w.Header().Set("Content-Security-Policy", "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'none'")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		page, _ := s.pages.Load(r.PathValue("name"))
		fmt.Fprint(w, page)
	})
	mux.HandleFunc("GET /cdn/{address...}", func(w http.ResponseWriter, r *http.Request) {
		code, err := s.library(r.PathValue("address"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, code) // the page reports a script that is cut short
	})
	s.Server = httptest.NewServer(mux)
	return s, nil
}

// Publish gives the address of a page, whose CDNs are now this server.
func (s *Server) Publish(name, page string) string {
	s.pages.Store(name, address.ReplaceAllString(page, "/cdn/$1"))
	return s.URL + "/page/" + name
}

func (s *Server) library(url string) (string, error) {
	for _, layout := range layouts {
		m := layout.FindStringSubmatch(url)
		if m == nil {
			continue
		}
		name, file := strings.ToLower(m[1]), m[3]
		for _, row := range installed {
			if row[0] == name && strings.HasPrefix(m[2], row[1]) {
				name = row[2]
			}
		}
		if strings.HasSuffix(file, "+esm") || strings.HasPrefix(url, "esm.sh") || strings.HasPrefix(url, "cdn.skypack") {
			return s.module(path.Join(name, strings.TrimSuffix(file, "+esm")))
		}
		return s.script(name, file)
	}
	return "", os.ErrNotExist
}

// script looks where a CDN's own layout, or its minifier, may have moved a file from.
func (s *Server) script(name, file string) (string, error) {
	file = cmp.Or(file, mains[name])
	tried := []string{file, "dist/" + file, "build/" + file, "lib/" + file, "min/" + file, strings.Replace(file, ".min.", ".", 1)}
	if name == "marked" {
		tried = append(tried, mains[name]) // jsDelivr falls back on older releases, which had marked.min.js
	}
	for _, candidate := range tried {
		if code, err := os.ReadFile(filepath.Join(s.kit, "node_modules", name, path.Clean("/"+candidate))); err == nil {
			if name == "@tailwindcss/browser" {
				return "window.tailwind = {};" + string(code), nil // as version 3 has
			}
			return string(code), nil
		}
	}
	return "", os.ErrNotExist
}

// module bundles a package as the CDNs that convert do.
func (s *Server) module(specifier string) (string, error) {
	if code, ok := s.modules.Load(specifier); ok {
		return fmt.Sprint(code), nil
	}
	entry := fmt.Sprintf(`export * from %[1]q; import * as all from %[1]q; export default all["default"] ?? all;`, specifier)
	if specifier == "lodash" {
		entry = `import _ from "lodash"; export default _; export const { debounce, throttle, groupBy, sortBy, sum } = _;`
	}
	built := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: entry, ResolveDir: s.kit}, Bundle: true, Format: api.FormatESModule})
	if len(built.Errors) > 0 {
		return "", fmt.Errorf("bundle %s: %s", specifier, built.Errors[0].Text)
	}
	code := string(built.OutputFiles[0].Contents)
	s.modules.Store(specifier, code)
	return code, nil
}
