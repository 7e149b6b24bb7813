import React, { useEffect, useRef, useState } from "react";
import * as d3 from "d3";

const rainfall = [78, 61, 55, 48, 52, 40, 31, 44, 59, 83, 96, 91].map((mm, i) => ({ month: new Date(2024, i, 1), mm }));

export default function Rainfall() {
  const box = useRef<HTMLDivElement>(null);
  const svg = useRef<SVGSVGElement>(null);
  const [width, setWidth] = useState(600);

  useEffect(() => {
    const observer = new ResizeObserver((entries) => setWidth(entries[0].contentRect.width));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    const name = d3.timeFormat("%b");
    const x = d3.scaleBand(rainfall.map((d) => name(d.month)), [40, width - 10]).padding(0.2);
    const y = d3.scaleLinear([0, d3.max(rainfall, (d) => d.mm)!], [270, 10]).nice();
    const root = d3.select(svg.current);
    root.selectAll("*").remove();
    root.append("g").attr("transform", "translate(0,270)").call(d3.axisBottom(x));
    root.append("g").attr("transform", "translate(40,0)").call(d3.axisLeft(y));
    root
      .selectAll("rect")
      .data(rainfall)
      .join("rect")
      .attr("x", (d) => x(name(d.month))!)
      .attr("width", x.bandwidth())
      .attr("y", 270)
      .style("fill", (d) => d3.interpolateBlues(d.mm / 100))
      .transition()
      .duration(400)
      .attr("y", (d) => y(d.mm))
      .attr("height", (d) => 270 - y(d.mm));
  }, [width]);

  return (
    <div ref={box} className="w-full">
      <svg ref={svg} width={width} height={300} />
    </div>
  );
}
