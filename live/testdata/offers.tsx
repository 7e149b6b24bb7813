function save(href: string, download: string) {
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
}

function copyTheOldWay(value: string) {
  const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value }));
  field.select();
  document.execCommand("copy");
  field.remove();
}

export default function App() {
  const [said, say] = useState("");
  const actions = {
    alert: () => say(`alert ${alert("<b>Saved</b>\nAll of it")}`),
    confirm: () => say(`confirm ${confirm("Delete it?")}`),
    prompt: () => say(`prompt ${prompt("Your name?", "Ada")}`),
    copy: () => navigator.clipboard.writeText("naïve <i>text</i>"),
    old: () => copyTheOldWay("the old way"),
    blob: () => save(URL.createObjectURL(new Blob(["é,b\n", new Uint8Array([0, 255])])), "table.csv"),
    program: () => save("data:;base64,aGk=", "../run.exe"),
    large: () => save(URL.createObjectURL(new Blob([new Uint8Array((2 << 20) + 1)])), "large.txt"),
    open: () => window.open("https://example.com/opened"),
    print: () => print(),
  };
  return (
    <div className="flex flex-wrap gap-2 p-3 pt-72">
      {Object.entries(actions).map(([id, act]) => <button key={id} id={id} className="rounded border p-2" onClick={act}>{id}</button>)}
      <a id="data" download="note.txt" href="data:text/plain,caf%C3%A9 100%">data</a>
      <a id="prevented" href="https://example.com/prevented" onClick={(e) => (e.preventDefault(), say("prevented"))}>prevented</a>
      <a id="plain" href="https://example.com/plain">plain</a>
      <output className="w-full">{said}</output>
    </div>
  );
}
