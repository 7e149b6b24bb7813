package smoke_test

import (
	"testing"

	"github.com/cellblock-run/cellblock/smoke"
)

const (
	webgl  = "const gl = document.createElement('canvas').getContext('webgl');"
	audio  = "const ac = new (window.AudioContext || window.webkitAudioContext)(), osc = ac.createOscillator(), gain = ac.createGain();"
	subtle = "const s = crypto.subtle, bytes = text => new TextEncoder().encode(text);"
	tone   = "import {useEffect, useRef, useState} from 'react'; import * as Tone from 'tone';\n"
)

func TestStandInsLetSoundArtifactsPass(t *testing.T) {
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "raw WebGL", source: effect(webgl + `const p = gl.createProgram(), s = gl.createShader(gl.VERTEX_SHADER);
			gl.shaderSource(s, 'void main() {}'); gl.compileShader(s); gl.attachShader(p, s); gl.linkProgram(p);
			gl.uniform1f(gl.getUniformLocation(p, 't'), 1); gl.drawArrays(gl.TRIANGLES, 0, 3);
			show([gl.getShaderParameter(s, gl.COMPILE_STATUS), gl.getProgramParameter(p, gl.LINK_STATUS), gl.TEXTURE3, gl.drawingBufferWidth, gl.canvas.getContext('2d')].map(String).join())`),
			markup: "true,true,33987,300,null"},
		{name: "three", source: "import {useEffect, useRef, useState} from 'react'; import * as T from 'three';\n" + effect(`
			const r = new T.WebGLRenderer({antialias: true}), scene = new T.Scene(), camera = new T.PerspectiveCamera(), light = new T.DirectionalLight();
			const box = new T.Mesh(new T.BoxGeometry(), new T.MeshStandardMaterial({map: new T.CanvasTexture(document.createElement('canvas'))}));
			r.setSize(400, 300); r.shadowMap.enabled = light.castShadow = box.castShadow = true; camera.position.z = 5; scene.add(box, light);
			ref.current.after(r.domElement); r.setAnimationLoop(() => { r.render(scene, camera); show('drew ' + (r.info.render.triangles >= 12)) })`), markup: "drew true"},
		{name: "Web Audio", source: effect(audio + `osc.connect(gain).connect(ac.destination); gain.gain.setValueAtTime(1, 0).exponentialRampToValueAtTime(0.01, 1);
			osc.onended = () => show(ac.state + ac.currentTime + osc.frequency.value); osc.start(); osc.stop(2)`), markup: "running2440"},
		{name: "Tone", source: tone + effect(`(async () => { await Tone.start();
			const effects = [new Tone.Reverb(1), new Tone.FeedbackDelay('8n', 0.3), new Tone.Filter(800), new Tone.Distortion(0.2), new Tone.Compressor(-20, 3), new Tone.Chorus().start(), new Tone.Analyser()];
			const poly = new Tone.PolySynth(Tone.Synth).chain(...effects, Tone.Destination), drum = new Tone.MembraneSynth().toDestination(), notes = [];
			new Tone.NoiseSynth().toDestination().triggerAttackRelease('8n'); new Tone.MetalSynth().toDestination().triggerAttackRelease('C2', '8n');
			new Tone.Sequence((time, note) => { poly.triggerAttackRelease(note, '8n', time); drum.triggerAttackRelease('C1', '8n', time);
				if (notes.push(note) === 3) { show(notes.join()); Tone.Transport.stop(time) } }, ['C4', 'E4']).start(0);
			Tone.Transport.bpm.value = 140; Tone.Transport.start() })()`), markup: "C4,E4,C4"},
		{name: "speech", source: effect(`const u = new SpeechSynthesisUtterance('hello'), ear = new (window.SpeechRecognition || window.webkitSpeechRecognition)();
			u.voice = speechSynthesis.getVoices()[0]; u.onend = () => ear.stop(); ear.onend = () => show('speaking ' + speechSynthesis.speaking); ear.start(); speechSynthesis.speak(u)`),
			markup: "speaking false"},
		{name: "Claude's store", source: effect(`(async () => { const before = await window.storage?.get('a:1'); await window.storage.set('a:1', 'x'); await window.storage.set('a:2', 'y', true);
			show([before, (await window.storage.get('a:1')).value, (await window.storage.list('a:')).keys, (await window.storage.delete('a:1')).deleted].join()) })()`), markup: ",x,a:1,true"},
		{name: "Claude's model and files", source: effect("show('waiting'); window.claude?.complete('hi').then(show); window.fs.readFile('a.csv', {encoding: 'utf8'}).then(show)"), markup: "waiting"},
		{name: "compression", source: effect(`const pass = (blob, ...steps) => new Response(steps.reduce((s, step) => s.pipeThrough(step), blob.stream())).blob();
			Promise.all(['gzip', 'deflate', 'deflate-raw'].map(async f => { const packed = await pass(new Blob(['é'.repeat(500)]), new CompressionStream(f));
				return packed.size < 60 && (await (await pass(packed, new DecompressionStream(f), new TextDecoderStream(), new TextEncoderStream())).text()).length })).then(all => show(all.join()))`),
			markup: "500,500,500"},
		{name: "FileReader", source: effect("const r = new FileReader(); r.onload = e => show(e.target.result); r.readAsDataURL(new Blob(['hi'], {type: 'text/plain'}))"), markup: "data:text/plain;base64,aGk="},
		{name: "digest", source: effect("crypto.subtle.digest('SHA-256', new TextEncoder().encode('abc')).then(b => show(b.byteLength + ' ' + new DataView(b).getUint32(0).toString(16)))"), markup: "32 ba7816bf"},
		{name: "ciphers", source: effect(subtle + `(async () => { const base = await s.importKey('raw', bytes('word'), 'PBKDF2', false, ['deriveKey']), iv = new Uint8Array(16), all = [];
			for (const name of ['AES-GCM', 'AES-CBC', 'AES-CTR']) {
				const key = await s.deriveKey({name: 'PBKDF2', salt: iv, iterations: 6e5, hash: 'SHA-256'}, base, {name, length: 256}, true, ['encrypt']), how = {name, iv, counter: iv, length: 64};
				const sealed = await s.encrypt(how, key, bytes('text')), again = await s.importKey('jwk', await s.exportKey('jwk', key), name, false, ['decrypt']);
				all.push(sealed.byteLength + new TextDecoder().decode(await s.decrypt(how, again, sealed))) }
			show(all.join()) })()`), markup: "20text,16text,4text"},
		{name: "HMAC", source: effect(subtle + `s.importKey('raw', bytes('Jefe'), {name: 'HMAC', hash: 'SHA-256'}, false, ['sign', 'verify']).then(async key => {
			const text = bytes('what do ya want for nothing?'), mac = await s.sign('HMAC', key, text); show(new DataView(mac).getUint32(0).toString(16) + await s.verify('HMAC', key, mac, text)) })`), markup: "5bdcc146true"},
		{name: "IndexedDB", source: effect(`const open = indexedDB.open('a', 1); open.onupgradeneeded = () => open.result.createObjectStore('s', {keyPath: 'id'}).put({id: 1, text: 'kept'});
			open.onsuccess = () => { open.result.transaction('s').objectStore('s').get(1).onsuccess = e => show(e.target.result.text) }`), markup: "kept"},
		{name: "connections", source: effect(`const ws = new WebSocket('wss://example.test'), events = new EventSource('/e'), worker = new Worker('w.js');
			ws.onopen = worker.onmessage = () => null.x; worker.postMessage(1); new BroadcastChannel('c').postMessage(1); events.close(); navigator.serviceWorker.register('s.js');
			show([ws.readyState === WebSocket.CONNECTING, events.readyState].join())`), markup: "true,2"},
		{name: "permissions", source: effect(`Notification.requestPermission().then(() => null.x); navigator.share({}); ref.current.requestFullscreen(); navigator.clipboard.write([new ClipboardItem({})]);
			navigator.permissions.query({name: 'camera'}).then(p => show(p.state + Notification.permission + MediaRecorder.isTypeSupported('audio/webm')))`), markup: "promptdefaulttrue"},
		{name: "guards", source: effect(`if ('usb' in navigator) navigator.usb.getDevices(); window.openai?.callTool('a'); if (typeof BarcodeDetector !== 'undefined') new BarcodeDetector();
			if (document.startViewTransition) document.startViewTransition(() => {}); window.EyeDropper && new EyeDropper(); show('past')`), markup: "past"},
		{name: "guards.html", source: script("if ('usb' in navigator) navigator.usb.getDevices(); window.openai?.callTool('a'); document.body.append('past')"), markup: "past"},
		{name: "three-and-tone.html", source: `<script src="https://cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.min.js"></script><script src="https://unpkg.com/tone"></script>` +
			script(`const r = new THREE.WebGLRenderer(), scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(); camera.position.z = 5;
			scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshPhongMaterial())); r.render(scene, camera);
			new Tone.Synth().toDestination().triggerAttackRelease('C4', '8n'); document.body.append('drew ' + r.info.render.triangles)`), markup: "drew 12"},
	})
}

func TestStandInsFailWhatChromeFails(t *testing.T) {
	expect(t, smoke.Failed, smoke.Options{}, []expectation{
		{name: "made-up WebGL method", source: effect(webgl + "gl.drawTriangles()"), message: "drawTriangles"},
		{name: "WebGL 2 in WebGL 1", source: effect(webgl + "gl.createVertexArray()"), message: "createVertexArray"},
		{name: "beside three", source: "import * as T from 'three';\n" + effect("new T.WebGLRenderer().render(new T.Scene(), new T.Camera()); null.x"), message: "null"},
		{name: "made-up node", source: effect(audio + "ac.createReverb()"), message: "createReverb"},
		{name: "ramp to zero", source: effect(audio + "gain.gain.exponentialRampToValueAtTime(0, 1)"), message: "RangeError"},
		{name: "missing note", source: effect(audio + "osc.frequency.value = {}.C4"), message: "non-finite"},
		{name: "started twice", source: effect(audio + "osc.start(); osc.start()"), message: "more than once"},
		{name: "made-up instrument", source: tone + effect("new Tone.Piano()"), message: "TypeError"},
		{name: "speaking a text", source: effect("speechSynthesis.speak('hi')"), message: "SpeechSynthesisUtterance"},
		{name: "key's usages", source: effect(subtle + "s.generateKey({name: 'AES-GCM', length: 128}, true, ['decrypt']).then(key => s.encrypt({name: 'AES-GCM', iv: new Uint8Array(12)}, key, bytes('a')))"), message: "usages"},
		{name: "missing key", source: effect("window.storage.get('a').then(r => r.value)"), message: "null"},
	})
}

func TestWhatFollowsFromAMadeUpValueIsInconclusive(t *testing.T) {
	expect(t, smoke.Inconclusive, smoke.Options{}, []expectation{
		{name: "uniforms", source: effect(webgl + "gl.getActiveUniform(gl.createProgram(), 0).name"), message: "made up"},
		{name: "extension", source: effect(webgl + "gl.getExtension('WEBGL_multi_draw').multiDrawArraysWEBGL()"), message: "made up"},
		{name: "silence", source: effect(audio + "const a = new Uint8Array(4); ac.createAnalyser().getByteFrequencyData(a); a.find(Boolean).toFixed()"), message: "silence"},
		{name: "voices", source: effect("speechSynthesis.getVoices().find(v => v.lang === 'fr-FR').name"), message: "voices"},
		{name: "Tone's samples", source: tone + effect("new Tone.Player('a.mp3').start()"), message: "no sound is loaded"},
		{name: "a guard's other branch", source: effect("if (!navigator.usb) throw new Error('unsupported')"), message: "usb"},
		{name: "public keys", source: effect("crypto.subtle.generateKey({name: 'ECDSA', namedCurve: 'P-256'}, true, ['sign'])"), message: "generateKey"},
		{name: "WebGPU", source: effect("document.createElement('canvas').getContext('webgpu')"), message: "webgpu"},
	})
}

func TestAnAttributesCodeFindsWhatAScriptsDoes(t *testing.T) {
	clicks := func(code string) string { return `<iframe id=f></iframe><button onclick="` + code + `">Go</button>` }
	expect(t, smoke.OK, smoke.Options{Interact: true}, []expectation{
		{name: "frame.html", source: clicks("f.contentDocument.body.innerText")},
		{name: "later.html", source: clicks("setTimeout(() => new OffscreenCanvas(1, 1)); console.error('own')")},
		{name: "guards.html", source: clicks("if ('usb' in navigator) navigator.usb.getDevices(); navigator.hid?.getDevices()")},
		{name: "link.html", source: `<a href="javascript:void navigator.userAgentData.mobile">Go</a>`},
	})
	expect(t, smoke.Inconclusive, smoke.Options{Interact: true}, []expectation{
		{name: "lack.html", source: clicks("navigator.usb.getDevices()"), message: "usb"},
		{name: "filled.html", source: clicks("f.srcdoc = 'a'; if (!f.contentDocument.body.innerText) throw Error('empty')"), message: "not loaded here"},
		{name: "timer.html", source: script("setTimeout('navigator.usb.getDevices()')"), message: "usb"},
	})
	expect(t, smoke.Failed, smoke.Options{Interact: true}, []expectation{{name: "made-up.html", source: clicks("navigator.teleport.go()"), line: 1, message: "teleport"}})
}

func TestWhatPagesAskOfTheirSurroundings(t *testing.T) {
	const search = "const {data} = c.getImageData(0, 0, 300, 150); let n = 0; while (n < 100) if (data[Math.floor(Math.random() * 45000) * 4 + 3] > 128) n++; show(n + ' found ' + data[3])"
	expect(t, smoke.OK, smoke.Options{FailOn: []smoke.FindingKind{smoke.UndefinedName, smoke.BlankPage}}, []expectation{
		{name: "asked.html", source: script(`function scan() { if ("BarcodeDetector" in window) new BarcodeDetector(); if ('Host' in self) Host.go() }`)},
		{name: "agent", source: effect("const u = navigator.userAgentData; if (u) u.getHighEntropyValues(['model']).then(all => show(all.platform + u.mobile))"), markup: "Linuxfalse"},
		{name: "cowork.html", source: "<script>window.cowork.callMcpTool('a', {}).then(() => null.x)</script>"},
		{name: "openai", source: effect("window.openai.callTool('a').then(() => null.x); window.openai.setWidgetState({n: 1}); show(window.openai.theme + window.openai.widgetState.n)"), markup: "light1"},
		{name: "ink", source: effect("const c = document.createElement('canvas').getContext('2d'); c.fillText('Hi', 9, 9);" + search), markup: "100 found 0"},
	})
	expect(t, smoke.Inconclusive, smoke.Options{}, []expectation{
		{name: "tool's output", source: app("return window.openai.toolOutput.rows"), message: "toolOutput"},
		{name: "other member", source: effect("window.cowork.other()"), message: "window.cowork lacks"},
	})
}
