package exec

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/jail"
)

func TestTheLaunchIsExact(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.exec("printf", "[%s]", "", "a b", "$HOME", "*", "--json", "--", "--help"), 0, "[][a b][$HOME][*][--json][--][--help]")
		u.want(u.exec("--", "env"), 0, "")
		u.want(u.exec("--env", "A=1", "--env", "B=x=y,z\n", "--env", "OURS", "--env", "A=", "env"), 0, "A=\nB=x=y,z\n\nOURS=a value\n")
		u.want(u.exec("--require", "userns,nonroot", "true"), 0, "")
		u.want(u.shell("ls -A"), 0, "")
	})
}

func TestGrantsAndTheDirectory(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.shell("mkdir in out && echo 1 > in/a && echo 2 > beside && ln -s in link"), 0, "")
		u.want(u.exec("pwd"), 0, "/tmp\n")
		u.want(u.exec("--ro", "in", "--rw", "./out/", "sh", "-c", "cp in/a out; pwd; ls; touch in/b"), 1, u.dir+"\nin\nout\n", "Read-only")
		u.want(u.shell("cat out/a && echo 3 >> out/a"), 0, "1\n")
		u.want(u.exec("--ro", ".", "--cwd", "in", "ls"), 0, "a\n")
		u.want(u.shell(`cd link && $S exec --ro . cat a`), 0, "1\n")
		u.want(u.exec("--ro", "in", "cat", "beside"), 1, "", "No such file")
		u.want(u.exec("--cwd", "in", "ls"), 125, "", u.dir+"/in", "grant it with --ro")
		u.want(u.exec("--ro", "link", "ls"), 125, "", "symbolic link")
	})
}

func TestExitCodes(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.shell(`mkdir bin && cd bin && printf '#!/bin/sh\necho ran' > tool && printf '#!/bin/sh\r\n' > crlf && echo true > bare && chmod +x * && touch plain && ln -s tool alias`), 0, "")
		u.want(u.exec("sh", "-c", "echo out; echo err >&2; exit 2"), 2, "out\n", "err\n")
		u.want(u.exec("sh", "-c", "kill -SEGV $$"), 139, "")
		u.want(u.exec("--ro", "bin", "--env", "PATH=/bin:"+u.dir+"/bin", "tool"), 0, "ran\n")
		u.want(u.exec("--ro", "bin", "bin/plain"), 126, "", "permission denied")
		u.want(u.exec("--ro", "bin", "bin/bare"), 126, "", "#!")
		u.want(u.exec("/usr"), 126, "", "directory")
		u.want(u.exec("absent"), 127, "", "absent: program not found")
		u.want(u.exec("echo hi"), 127, "", "stand apart")
		u.want(u.exec("--ro", "bin", "bin/crlf"), 127, "", "interpreter")
		u.want(u.exec("bin/tool"), 127, "", "--ro "+u.dir+"/bin,")
		u.want(u.shell(`PATH="$PWD/bin" $S exec tool`), 127, "", "--ro "+u.dir+"/bin,")
		u.want(u.shell(`PATH="$PWD/bin" $S exec --ro bin alias`), 127, "", "run it as "+u.dir+"/bin/alias")
		for _, bad := range [][]string{
			{"--ro", "absent"}, {"--rw", "/"}, {"--time", "5"}, {"--memory", "none"}, {"--procs", "0"}, {"--env", "UNSET"}, {"--env", "=1"},
			{"--allow-host", "*.example"}, {"--require", "moat"}, {"--jsn"},
		} {
			u.want(u.exec(append(bad, "echo", "ran")...), 125, "", strings.TrimSuffix(bad[len(bad)-1], "1"))
		}
		u.want(u.exec(), 125, "", "needs a program")
	})
}

func TestLimits(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.exec("--time", "50ms", "sleep", "1000"), 124, "", "(--time)")
		u.want(u.exec("--time", "1ns", "sleep", "1000"), 124, "", "(--time)")
		u.want(u.exec("--cpu", "200ms", "--time", "none", "sh", "-c", "echo first; while :; do :; done"), 124, "first\n", "(--cpu)")
		u.want(u.exec("--memory", "32M", "sh", "-c", "echo first; exec tail /dev/zero"), 124, "first\n", "(--memory)")
		u.want(u.exec("--output", "5", "yes"), 124, "y\ny\ny", "(--output)")
		u.want(u.exec("--tmp", "1M", "dd", "if=/dev/zero", "of=big", "bs=2M", "count=1"), 1, "", "No space")
		u.want(u.exec("--procs", "3", "sh", "-c", "for i in $(seq 40); do sleep 1000 & done"), 2, "", "fork")
		u.want(u.shell("$S exec --output none head -c 70000000 /dev/zero | wc -c"), 0, "70000000\n")
	})
}

func TestJSON(t *testing.T) {
	type report struct {
		jail.Result
		Stdout, Stderr             string
		StdoutBase64, StderrBase64 []byte
		Error                      struct{ Code, Message string }
	}
	eachUser(t, func(u user) {
		run := func(code int, begins string, args ...string) (r report) {
			u.Helper()
			cmd := u.command(append([]string{"--json"}, args...)...)
			cmd.Stdin = strings.NewReader("<é>\n")
			out, _ := cmd.Output()
			if err := json.Unmarshal(out, &r); err != nil || cmd.ProcessState.ExitCode() != code || !strings.HasPrefix(string(out), begins) {
				u.Errorf("%q gave %v and %s: %v", args, cmd.ProcessState, out, err)
			}
			return r
		}
		if used := run(0, `{"outcome":{"type":"exited","code":0},"stdout":"<é>\n","stderr":"","usage":{"wallMs":`, "cat").Usage; used.WallMs <= 0 || used.PeakBytes <= 0 {
			u.Errorf("used %+v", used)
		}
		run(143, `{"outcome":{"type":"signalled","signal":"SIGTERM"},"stdout":"","stderr":"a\n"`, "sh", "-c", "echo a >&2; kill $$")
		run(124, `{"outcome":{"type":"killed","reason":"deadline"`, "--time", "20ms", "sleep", "1000")
		run(127, `{"error":{"code":"not_found"`, "absent")
		run(125, `{"error":{"code":"invalid"`, "--procs", "x", "true")
		if r := run(0, "", "printf", `a\377\0`); r.Stdout != "a\ufffd\x00" || string(r.StdoutBase64) != "a\xff\x00" || r.StderrBase64 != nil {
			u.Errorf("got %+v", r)
		}
	})
}
