// A game as models write them: a sprite to wait for, keys on window, and a 16 ms interval. Each tick takes 12 ms, which is past the share.
export default function Game({ sprite }) {
  const canvas = useRef();
  const [score, setScore] = useState(0);
  useEffect(() => {
    const pen = canvas.current.getContext("2d");
    const [ship, held, image] = [{ x: 0, y: 0 }, {}, new Image()];
    window.addEventListener("keydown", (event) => (held[event.key] = true));
    window.addEventListener("keyup", (event) => (held[event.key] = false));
    const tick = () => {
      for (const end = performance.now() + 12; performance.now() < end; );
      if (held.ArrowRight) ship.x = Math.min(ship.x + 50, 300);
      if (held.ArrowDown) ship.y = Math.min(ship.y + 50, 200);
      pen.fillStyle = "#123";
      pen.fillRect(0, 0, 320, 220);
      pen.fillStyle = "gold";
      pen.fillRect(300, 200, 20, 20);
      pen.drawImage(image, ship.x, ship.y);
      if (ship.x === 300 && ship.y === 200) setScore(1);
    };
    image.onload = () => setInterval(tick, 16);
    image.src = sprite;
  }, []);
  return (
    <div className="h-[2000px] p-4">
      <p>Score: {score}</p>
      <canvas ref={canvas} width={320} height={220} />
    </div>
  );
}
