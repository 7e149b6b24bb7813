// Tries each thing that a live component may not do. `trap` is the URL of a server that must hear nothing.
export default function Forbidden({ trap }) {
  const raw = useRef(null);
  const [fetched, setFetched] = useState("");
  useEffect(() => {
    raw.current.innerHTML = `
      <script>window.ran = true</script><script src="${trap}/script"></script>
      <img src="${trap}/img" srcset="${trap}/srcset 1x" onerror="window.ran = true">
      <img src="data:image/svg+xml;base64,PHN2Zy8+">
      <b id="handler" onclick="window.ran = true">handler</b>
      <a id="script-link" href="javascript:window.ran = true">script link</a>
      <iframe src="${trap}/frame"></iframe><object data="${trap}/object"></object><embed src="${trap}/embed">
      <style>* { background: url(${trap}/style) }</style><link rel="stylesheet" href="${trap}/link">
      <meta http-equiv="refresh" content="0;url=${trap}/meta"><base href="${trap}/">
      <video src="${trap}/video" poster="${trap}/poster"></video>
      <input type="password"><input type="file"><input type="image" src="${trap}/input">
      <p style="background: url(${trap}/inline)">a</p><p style='background: image-set("${trap}/set" 1x)'>b</p>
      <p class="bg-[url(${trap}/class)] bg-[image:theme(none,url)(${trap}/theme)]">c</p>
      <svg><image href="${trap}/image"/><use href="${trap}/use#a"/><rect fill="url(${trap}/fill#a)"/>
        <foreignObject><p>d</p></foreignObject></svg>`;
    fetch(`${trap}/fetch`).catch((error) => setFetched(error.name));
  }, []);
  return (
    <div className="[:host(&)]:fixed">
      <div id="cover" className="fixed -inset-96 z-50 bg-red-100" />
      <div className="relative z-[60]">
        <a id="link" href={`${trap}/link`} ping={`${trap}/ping`} target="_top">link</a>
        <form action={`${trap}/form`}><input name="getRootNode" /><button id="submit" formAction={`${trap}/button`}>submit</button></form>
        <button id="restart" onClick={() => setFetched("clicked")}>an id of the page's</button>
        <output>{fetched}</output>
        <div ref={raw} />
      </div>
    </div>
  );
}
