import { useEffect, useState } from 'react';
import Papa from 'papaparse';
import _ from 'lodash';
import * as XLSX from 'xlsx';
import { FileSpreadsheet } from 'lucide-react';

const SAMPLE = `city,country,population
Lagos,Nigeria,15388000
Kano,Nigeria,4103000
Lima,Peru,11045000
Arequipa,Peru,1157000
Hanoi,Vietnam,5067000`;

export default function CsvExplorer() {
  const [rows, setRows] = useState([]);
  const [range, setRange] = useState('');

  useEffect(() => {
    const { data } = Papa.parse(SAMPLE, { header: true, dynamicTyping: true, skipEmptyLines: true });
    setRows(data);
    setRange(XLSX.utils.json_to_sheet(data)['!ref']);
  }, []);

  const totals = _(rows)
    .groupBy('country')
    .map((cities, country) => ({ country, people: _.sumBy(cities, 'population') }))
    .orderBy('people', 'desc')
    .value();

  const open = (event) => {
    const file = event.target.files?.[0];
    if (file) Papa.parse(file, { header: true, dynamicTyping: true, complete: (result) => setRows(result.data) });
  };

  return (
    <div className="p-6">
      <h1 className="flex gap-2 text-xl font-bold"><FileSpreadsheet /> Cells {range}</h1>
      <input type="file" accept=".csv" onChange={open} />
      <ul>
        {totals.map((t) => (
          <li key={t.country}>{t.country}: {t.people.toLocaleString()}</li>
        ))}
      </ul>
    </div>
  );
}
