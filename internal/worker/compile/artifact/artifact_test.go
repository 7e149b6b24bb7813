package artifact

import (
	"errors"
	"strings"
	"testing"
)

func TestImportsBecomeParameters(t *testing.T) {
	script, err := Compile("a.jsx", `import unused from "gone";
import React, { useState as use, type FC } from "react";
import * as d3 from "d3";
import "./a.css";
export default () => [React, use, d3, `+"`\nimport x from 'y';`];")
	if err != nil {
		t.Fatal(err)
	}
	const want = `"imports":[{"from":"react","line":2,"names":["default","useState"]},{"from":"d3","line":3,"names":["*"]},{"from":"./a.css","line":4,"names":[]}]`
	if !strings.Contains(script.Code, want) || !strings.Contains(script.Code, "body(require,React,use,d3)") {
		t.Errorf("got\n%s", script.Code)
	}
}

func TestFaultsKeepTheRepliesLines(t *testing.T) {
	_, err := Compile("stdin", "Two blocks.\n\n```sh\nnpm i\n```\n\n```TSX\nconst a = 1;\nconst b = <p>;\n```\n")
	if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 9 {
		t.Errorf("got %#v", err)
	}
}

func TestAPageSavedAsAComponentIsCalledThat(t *testing.T) {
	if _, err := Compile("a.jsx", aPage); err == nil || !strings.Contains(err.Error(), "Save it as .html") {
		t.Errorf("got %v", err)
	}
}

func TestAngleBracketCastsCompileInTSFiles(t *testing.T) {
	if _, err := Compile("a.ts", "const n = <number>1; export default () => n"); err != nil {
		t.Error(err)
	}
}

func TestOnlyTypeScriptMayRedeclareAnImport(t *testing.T) {
	for _, source := range []string{
		"import {A} from 'a';\nimport {A} from 'b'; export default A",
		"import {A} from 'a';\nconst A = () => null; export default A",
	} {
		_, err := Compile("a.jsx", source)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 2 {
			t.Errorf("%q: got %#v", source, err)
		}
		if _, err := Compile("a.tsx", source); err != nil {
			t.Errorf("%q as TSX: %v", source, err)
		}
	}
}
