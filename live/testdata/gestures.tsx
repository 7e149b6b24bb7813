export default function App() {
  const [said, say] = useState("");
  const [done, setDone] = useState<string[]>([]);
  const [lines, setLines] = useState(30);
  const [top, setTop] = useState(0);
  const [page, setPage] = useState(0);
  const [zoom, setZoom] = useState(0);
  const list = useRef<HTMLUListElement>(null);
  const pad = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (lines > 30) list.current!.scrollTop = list.current!.scrollHeight;
  }, [lines]);
  useEffect(() => {
    addEventListener("scroll", () => setPage(scrollY));
    pad.current!.addEventListener("wheel", (e) => (e.preventDefault(), setZoom((z) => z + e.deltaY)), { passive: false });
  }, []);
  const box = "rounded border p-3";
  return (
    <div className="grid gap-2 p-3">
      <output className={box}>{said}</output>
      <p id="at">{`${top} ${page} ${zoom}`}</p>
      <ul ref={list} className="h-24 overflow-auto bg-slate-100" onScroll={(e) => setTop(e.currentTarget.scrollTop)}>
        {Array.from({ length: lines }, (_, i) => <li key={i} id={`line${i}`} className="h-6">Line {i}</li>)}
      </ul>
      <div className="flex gap-2">
        <button id="more" className={box} onClick={() => setLines(lines + 10)}>More</button>
        <button id="find" className={box} onClick={() => document.getElementById("line5")!.scrollIntoView({ block: "nearest" })}>Find</button>
        <button id="down" className={box} onClick={() => scrollTo(0, document.getElementById("card")!.offsetTop > 100 ? 50 : 0)}>Down</button>
      </div>
      <div id="card" draggable className={box} onDragStart={(e) => e.dataTransfer.setData("text", "milk")} onDragEnd={(e) => say(`ended ${e.dataTransfer.dropEffect}`)}>Milk</div>
      <div id="closed" className={box} onDrop={() => setDone([...done, "wrong"])}>Takes no drop</div>
      <div id="done" className={box} onDragOver={(e) => e.preventDefault()} onDrop={(e) => setDone([...done, e.dataTransfer.getData("text/plain")])}>Done: {done.join()}</div>
      <div id="pad" ref={pad} className={`${box} touch-none`}
        onContextMenu={(e) => (e.preventDefault(), say(`menu ${e.button}`))}
        onTouchStart={(e) => say(`start ${e.touches.length}`)}
        onTouchMove={(e) => say(`move ${e.touches[0].clientX}`)}
        onTouchEnd={(e) => say(`${said} end ${e.touches.length} ${e.changedTouches[0].clientX}`)}>Pad</div>
      <details onToggle={(e) => say(`open ${e.currentTarget.open}`)}><summary>Details</summary></details>
      <button id="measure" onClick={(e) => say(`${e.currentTarget.nextElementSibling!.scrollHeight}`)}>Measure</button>
      <textarea className="p-1" defaultValue={"a\nb\nc"} />
      <div className="h-[2000px]" />
    </div>
  );
}
