// Real libraries that the kit knows by name and does not hold. They draw the page, call its code or give it data, so using one
// leaves an artifact unjudged. Loading or importing one does not.

/** By package, the globals that its script defines. "a.b" is a member that it adds to another library's. */
export const knownPackages: Record<string, string> = {
  // Documents and files
  "pdfjs-dist": "pdfjsLib pdfjsViewer pdfjsWorker pdfjs-dist/build/pdf", "pdf-lib": "PDFLib", pdfmake: "pdfMake", docx: "docx", "docx-preview": "docx", mammoth: "mammoth",
  pptxgenjs: "PptxGenJS JSZip", exceljs: "ExcelJS", epubjs: "ePub", turndown: "TurndownService", "turndown-plugin-gfm": "turndownPluginGfm", showdown: "showdown",
  "@mozilla/readability": "Readability", pako: "pako", fflate: "fflate", fzstd: "fzstd", "lz-string": "LZString", hyparquet: "", "hyparquet-compressors": "", hysnappy: "",
  "@duckdb/duckdb-wasm": "", dexie: "Dexie", localforage: "localforage", idb: "idb", "idb-keyval": "idbKeyval",
  // Pictures, codes and sound
  jsqr: "jsQR", "html5-qrcode": "Html5Qrcode Html5QrcodeScanner Html5QrcodeSupportedFormats Html5QrcodeScanType Html5QrcodeScannerState", "@zxing/library": "ZXing", quagga: "Quagga",
  jsbarcode: "JsBarcode", qrious: "QRious", "qr-code-styling": "QRCodeStyling", "gif.js": "GIF", gifshot: "gifshot", omggif: "GifReader GifWriter", cropperjs: "Cropper",
  "exif-js": "EXIF", exifr: "exifr", heic2any: "heic2any", "browser-image-compression": "imageCompression", colorthief: "ColorThief", tinycolor2: "tinycolor", signature_pad: "SignaturePad",
  "@ffmpeg/ffmpeg": "FFmpeg FFmpegWASM", "@ffmpeg/util": "FFmpegUtil", "wavesurfer.js": "WaveSurfer", lamejs: "lamejs", "@tonejs/midi": "Midi", tonal: "Tonal", vexflow: "Vex VexFlow", abcjs: "ABCJS",
  "hls.js": "Hls", "video.js": "videojs", plyr: "Plyr",
  // Models
  "@tensorflow/tfjs": "tf", "@tensorflow/tfjs-core": "tf", "@tensorflow/tfjs-converter": "tf", "@tensorflow/tfjs-backend-webgl": "tf", "@tensorflow/tfjs-vis": "tfvis", tensorflow: "",
  "@tensorflow-models/coco-ssd": "cocoSsd", "@tensorflow-models/mobilenet": "mobilenet", "@tensorflow-models/pose-detection": "poseDetection", "@tensorflow-models/handpose": "handpose",
  "@mediapipe/tasks-vision": "", "@mediapipe/hands": "Hands HAND_CONNECTIONS", "@mediapipe/pose": "Pose POSE_CONNECTIONS POSE_LANDMARKS", "@mediapipe/face_mesh": "FaceMesh FACEMESH_TESSELATION",
  "@mediapipe/holistic": "Holistic", "@mediapipe/selfie_segmentation": "SelfieSegmentation", "@mediapipe/camera_utils": "Camera", "@mediapipe/control_utils": "ControlPanel FPS",
  "@mediapipe/drawing_utils": "drawConnectors drawLandmarks drawRectangle lerp clamp", "tesseract.js": "Tesseract", "face-api.js": "faceapi", ml5: "ml5", "brain.js": "brain",
  "@xenova/transformers": "", "@huggingface/transformers": "", "onnxruntime-web": "ort", "@mlc-ai/web-llm": "",
  // Maps
  "maplibre-gl": "maplibregl", "mapbox-gl": "mapboxgl", ol: "ol", cesium: "Cesium", "deck.gl": "deck", "@turf/turf": "turf", "globe.gl": "Globe", "three-globe": "ThreeGlobe", cobe: "",
  "leaflet.markercluster": "L.markerClusterGroup L.MarkerClusterGroup", "leaflet.heat": "L.heatLayer", "leaflet-routing-machine": "L.Routing", "leaflet-draw": "L.Draw L.Control.Draw",
  // Editors
  codemirror: "CodeMirror", "@codemirror/state": "", "@codemirror/view": "", "@codemirror/lang-javascript": "", "@codemirror/theme-one-dark": "", "monaco-editor": "monaco require", "ace-builds": "ace",
  quill: "Quill", tinymce: "tinymce", easymde: "EasyMDE", "@editorjs/editorjs": "EditorJS", "@tiptap/core": "", "@tiptap/starter-kit": "", xterm: "Terminal", "@xterm/xterm": "Terminal", prettier: "prettier prettierPlugins",
  // Canvases and games
  fabric: "fabric", konva: "Konva", "pixi.js": "PIXI", phaser: "Phaser", kaboom: "kaboom", kaplay: "kaplay", babylonjs: "BABYLON", "babylonjs-gui": "BABYLON", "babylonjs-loaders": "BABYLON", "@babylonjs/core": "",
  "two.js": "Two", roughjs: "rough", "@svgdotjs/svg.js": "SVG", zdog: "Zdog", ogl: "", regl: "createREGL", "gl-matrix": "glMatrix mat3 mat4 quat vec2 vec3 vec4", planck: "planck", "@dimforge/rapier3d-compat": "",
  nipplejs: "nipplejs", tweakpane: "Tweakpane", noisejs: "Noise noise", seedrandom: "Math.seedrandom", "@chrisoakman/chessboardjs": "Chessboard ChessBoard",
  // Charts, graphs and tables
  highcharts: "Highcharts", plotly: "", "plotly.js": "", "plotly.js-dist": "", "plotly.js-dist-min": "", apexcharts: "", "lightweight-charts": "LightweightCharts", "@observablehq/plot": "Plot", c3: "c3", uplot: "uPlot",
  vega: "vega", "vega-lite": "vegaLite", "vega-embed": "vegaEmbed", "d3-cloud": "d3.layout", wordcloud: "WordCloud", "frappe-gantt": "Gantt", vis: "vis", "vis-network": "vis", "vis-timeline": "vis", "vis-data": "vis",
  cytoscape: "cytoscape", dagre: "dagre", "force-graph": "ForceGraph", "3d-force-graph": "ForceGraph3D", gojs: "go", fullcalendar: "FullCalendar", "@fullcalendar/core": "FullCalendar",
  "@fullcalendar/daygrid": "FullCalendar", "@fullcalendar/timegrid": "FullCalendar", "@fullcalendar/interaction": "FullCalendar", "datatables.net": "DataTable jQuery.fn.DataTable jQuery.fn.dataTable",
  "tabulator-tables": "Tabulator", gridjs: "gridjs", "ag-grid-community": "agGrid", handsontable: "Handsontable",
  // Widgets
  select2: "jQuery.fn.select2", "slick-carousel": "jQuery.fn.slick", "choices.js": "Choices", "tom-select": "TomSelect", nouislider: "noUiSlider", "tippy.js": "tippy", toastr: "toastr", notyf: "Notyf",
  interactjs: "interact", dragula: "dragula", "split.js": "Split", gridstack: "GridStack", "masonry-layout": "Masonry", "@splidejs/splide": "Splide", glightbox: "GLightbox", "reveal.js": "Reveal RevealMarkdown RevealHighlight RevealNotes",
  "intro.js": "introJs", "driver.js": "driver", "countup.js": "countUp CountUp", "split-type": "SplitType", clipboard: "ClipboardJS",
  // Text and numbers
  "fuse.js": "Fuse", lunr: "lunr", handlebars: "Handlebars", mustache: "Mustache", ajv: "Ajv ajv7", json5: "JSON5", "js-beautify": "js_beautify css_beautify html_beautify", "sql-formatter": "sqlFormatter", "diff-match-patch": "diff_match_patch DIFF_DELETE DIFF_INSERT DIFF_EQUAL",
  "decimal.js": "Decimal", "big.js": "Big", "bignumber.js": "BigNumber", numeral: "numeral", "simple-statistics": "ss", jstat: "jStat", nerdamer: "nerdamer", suncalc: "SunCalc",
  "js-sha3": "sha3_224 sha3_256 sha3_384 sha3_512 keccak256 keccak_256 shake128 shake256", "js-sha256": "sha256 sha224", bcryptjs: "dcodeIO bcrypt", zxcvbn: "zxcvbn", fernet: "fernet", ethers: "ethers", web3: "Web3",
};

/** Packages that only a component imports, and paths into those above. */
export const knownImports = `@dnd-kit/react @fullcalendar/react @monaco-editor/react @nivo/bar @nivo/line @nivo/pie @react-google-maps/api @react-pdf/renderer @react-three/cannon @react-three/postprocessing
  @react-three/rapier @splinetool/react-spline @stripe/react-stripe-js @stripe/stripe-js @tanstack/react-virtual @tiptap/react @tremor/react @uiw/react-codemirror ag-grid-react
  echarts-for-react highcharts-react-official leva pdfjs-dist/build/pdf react-ace react-apexcharts react-big-calendar react-calendar react-color react-colorful react-datepicker react-dnd react-dnd-html5-backend
  react-draggable react-easy-crop react-force-graph-2d react-frame-component react-globe.gl react-grid-layout react-konva react-live react-map-gl react-pdf react-player react-plotly.js react-quill react-rnd
  react-select react-signature-canvas react-simple-maps react-slick react-slider react-to-print react-webcam react-window victory`;

/** Scripts that no component imports. */
export const knownScripts: Record<string, string> = {
  "google-charts": "google", "google-maps": "google", "google-identity": "google", "google-api": "gapi", "stripe.js": "Stripe", opencv: "cv", amcharts: "am4core am4charts am5 am5xy am5percent am5map am5themes_Animated",
  "jquery-ui": "accordion autocomplete datepicker dialog draggable droppable resizable slider sortable tabs".split(" ").map((name) => "jQuery.fn." + name).join(" "),
  "htmx.org": "htmx", aframe: "AFRAME THREE", paper: "paper",
};

/** What, in a page's text, sets a library to work with no call. */
export const selfStarting: Record<string, RegExp | undefined> = {
  "htmx.org": /\bhx-[a-z]/, aframe: /<a-scene/i, paper: /text\/paperscript/, "google-maps": /[?&;]callback=/, "google-api": /\?onload=/, "google-identity": /onGoogleLibraryLoad/,
  opencv: /onRuntimeInitialized/, "video.js": /\bdata-setup\b/,
};
