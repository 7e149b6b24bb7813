const config = {
  desktop: { label: "Desktop", color: "var(--chart-1)" },
  mobile: { label: "Mobile", color: "var(--chart-2)" },
};

const visits = [
  { day: "Mon", desktop: 186, mobile: 240 },
  { day: "Tue", desktop: 305, mobile: 198 },
  { day: "Wed", desktop: 237, mobile: 260 },
  { day: "Thu", desktop: 173, mobile: 311 },
];

const Badge = ({ text }) => <span className="rounded bg-emerald-100 px-2">{text.toUpperCase()}</span>;

const Main = memo(function Main() {
  const total = useMemo(() => visits.reduce((n, v) => n + v.desktop + v.mobile, 0), []);
  return (
    <div className="p-4">
      <h2>{total.toLocaleString()} visits <Badge text="live" /></h2>
      <ChartContainer config={config} className="h-64 w-full">
        <BarChart data={visits}>
          <CartesianGrid vertical={false} />
          <XAxis dataKey="day" tickLine={false} />
          <ChartTooltip content={<ChartTooltipContent />} />
          <ChartLegend content={<ChartLegendContent />} />
          <Bar dataKey="desktop" fill="var(--color-desktop)" />
          <Bar dataKey="mobile" fill="var(--color-mobile)" />
        </BarChart>
      </ChartContainer>
    </div>
  );
});
