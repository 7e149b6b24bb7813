package link

import (
	"fmt"
	"testing"
)

var viteConfigs = map[string]string{
	`export default { plugins: [react()] }`: "[] true",
	`export default defineConfig({ resolve: { alias: { "@": path.resolve(__dirname, "./src"), ui: "/src/ui/", } } })`:   "[{@ ./src} {ui ./src/ui}] true",
	`({ alias: [{ find: '~', replacement: fileURLToPath(new URL('./app', import.meta.url)) }, { find: /^x/ }] })`:       "[{~ ./app}] false",
	"({ alias: { '@/': `${path.resolve(__dirname, 'src')}/`, '#a': `${__dirname}/a`, lodash: 'lodash-es' }, x: 'y' })":  "[{@ ./src} {#a ./a} {lodash lodash-es}] true",
	`const alias = { "@": join(import.meta.dirname, "client", "src"), "@b": folder("b"), ...more }; export default { }`: "[{@ ./client/src}] false",
	`export default { resolve: { alias } }`: "[] false",
}

func TestViteAliasesAreReadWithoutRunningTheConfig(t *testing.T) {
	for config, want := range viteConfigs {
		if got := fmt.Sprint(viteAliases(config)); got != want {
			t.Errorf("%s\ngot %s, want %s", config, got, want)
		}
	}
}

func FuzzViteAliases(f *testing.F) {
	for config := range viteConfigs {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		if aliases, _ := viteAliases(config); len(aliases) > len(config) {
			t.Errorf("%d aliases in %q", len(aliases), config)
		}
	})
}
