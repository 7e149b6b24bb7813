// Uses each part of a 2D context. A test runs it in a component and in the browser itself, and compares the pixels.
function paint(canvas) {
  const pen = canvas.getContext("2d");
  const cell = (n, draw) => {
    pen.save();
    pen.translate((n % 4) * 80, Math.floor(n / 4) * 80);
    pen.beginPath();
    draw();
    pen.restore();
  };
  const sprite = document.createElement("canvas");
  sprite.width = sprite.height = 16;
  const small = sprite.getContext("2d");
  small.fillStyle = "teal";
  small.fillRect(0, 0, 8, 8);
  small.fillRect(8, 8, 8, 8);

  pen.fillRect(0, 0, 500, 500);
  canvas.width = 320;
  [
    () => {
      pen.fillStyle = "hsl(10 80% 50%)";
      pen.arc(40, 40, 30, 0, 2 * Math.PI);
      pen.ellipse(40, 40, 20, 10, 0.5, 0, 7, true);
      pen.fill("evenodd");
      pen.fillRect(NaN, 0, 80, 80);
    },
    () => {
      Object.assign(pen, { lineWidth: 4, lineCap: "round", lineJoin: "bevel", strokeStyle: "#36c", lineDashOffset: 2 });
      pen.setLineDash([8, 8]);
      pen.moveTo(5, 5);
      pen.quadraticCurveTo(70, 0, 70, 40);
      pen.bezierCurveTo(70, 80, 20, 80, 20, 50);
      pen.arcTo(20, 20, 50, 20, 8);
      pen.closePath();
      pen.stroke();
    },
    () => {
      const fade = (pen.fillStyle = pen.createLinearGradient(0, 0, 80, 0));
      fade.addColorStop(0, "gold");
      fade.addColorStop(1, "purple");
      pen.roundRect(5, 5, 70, 70, [20, 4]);
      pen.fill();
    },
    () => {
      for (const [x, fade] of [[0, pen.createRadialGradient(20, 40, 0, 20, 40, 30)], [40, pen.createConicGradient(0, 60, 40)]]) {
        fade.addColorStop(0, "red");
        fade.addColorStop(1, "rgba(0, 0, 255, 0.5)");
        pen.fillStyle = fade;
        pen.fillRect(x, 0, 40, 80);
      }
    },
    () => {
      Object.assign(pen, { font: "bold 15pt/2 serif", textAlign: "center", textBaseline: "middle", letterSpacing: "1px" });
      pen.fillText("Été </b>", 40, 25, 70);
      pen.strokeText(42, 40, 55);
    },
    () => {
      const heart = new Path2D("M10,30 A15,15 0,0,1 40,30 A15,15 0,0,1 70,30 Q70,50 40,75 Q10,50 10,30 z");
      const both = new Path2D(heart);
      both.addPath(heart, new DOMMatrix([0.5, 0, 0, 0.5, 20, 20]));
      pen.fillStyle = "crimson";
      pen.fill(both, "evenodd");
      pen.stroke(heart);
    },
    () => {
      const window = new Path2D();
      window.arc(40, 40, 30, 0, 7);
      pen.clip(window);
      pen.fillStyle = pen.createPattern(sprite, "repeat");
      pen.fillRect(0, 0, 80, 80);
    },
    () => {
      Object.assign(pen, { shadowColor: "blue", shadowBlur: 8, shadowOffsetX: 4, fillStyle: "orange", globalAlpha: 0.8 });
      pen.translate(40, 40);
      pen.rotate(0.5);
      pen.scale(2, 1);
      pen.transform(1, 0, 0.25, 1, 0, 0);
      pen.fillRect(-10, -10, 20, pen.getTransform().e / 14);
    },
    () => {
      pen.fillStyle = "lime";
      pen.fillRect(5, 5, 45, 45);
      Object.assign(pen, { globalCompositeOperation: "multiply", fillStyle: "cyan", filter: "blur(1px)" });
      pen.fillRect(30, 30, 45, 45);
      pen.clearRect(10, 10, 10, 10);
    },
    () => {
      pen.imageSmoothingEnabled = false;
      pen.drawImage(sprite, 0, 0);
      small.fillStyle = "brown";
      small.fillRect(8, 0, 8, 8);
      pen.drawImage(sprite, 20, 0, 32, 32);
      pen.drawImage(sprite, 4, 4, 8, 8, 10, 40, 32, 32);
    },
    () => {
      const image = pen.createImageData(60, 60);
      image.data.forEach((_, i) => (image.data[i] = i % 4 === 3 ? 255 : (i * 7) % 256));
      pen.putImageData(image, 165, 165, 10, 5, 40, 50);
    },
    () => {
      const other = new OffscreenCanvas(40, 40);
      other.getContext("2d", { alpha: false }).clearRect(0, 0, 9, 9);
      pen.drawImage(other, 10, 10);
      pen.strokeRect(5.5, 5.5, 60, 60);
    },
  ].forEach((draw, n) => cell(n, draw));
}
