import React, { useMemo, useState } from 'react';
import { Plus, Printer, Trash2 } from 'lucide-react';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { Table, TableBody, TableCell, TableFooter, TableHead, TableHeader, TableRow } from '@/components/ui/table';

interface Item {
  id: number;
  description: string;
  quantity: number;
  price: number;
}

const TAX = 0.2;
const formatMoney = (n: number) => n.toLocaleString('en-US', { style: 'currency', currency: 'USD' });

function Totals({ subtotal }: { subtotal: number }) {
  return (
    <TableFooter>
      <TableRow>
        <TableCell colSpan={3}>Tax</TableCell>
        <TableCell>{formatMoney(subtotal * TAX)}</TableCell>
      </TableRow>
      <TableRow>
        <TableCell colSpan={3}>Total</TableCell>
        <TableCell>{formatCurrency(subtotal * (1 + TAX))}</TableCell>
      </TableRow>
    </TableFooter>
  );
}

export default function InvoiceEditor() {
  const [items, setItems] = useState<Item[]>([
    { id: 1, description: 'Design workshop', quantity: 2, price: 850 },
    { id: 2, description: 'Prototype', quantity: 1, price: 3200 },
  ]);
  const subtotal = useMemo(() => items.reduce((sum, i) => sum + i.quantity * i.price, 0), [items]);
  const edit = (id: number, change: Partial<Item>) => setItems(items.map((i) => (i.id === id ? { ...i, ...change } : i)));

  return (
    <div className="mx-auto max-w-3xl space-y-4 p-8">
      <h1 className="text-2xl font-bold">Invoice 2024-017</h1>
      <Table>
        <TableHeader>
          <TableRow>
            {['Item', 'Quantity', 'Price', 'Amount', ''].map((h) => <TableHead key={h}>{h}</TableHead>)}
          </TableRow>
        </TableHeader>
        <TableBody>
          {items.map((item) => (
            <TableRow key={item.id}>
              <TableCell><Input value={item.description} onChange={(e) => edit(item.id, { description: e.target.value })} /></TableCell>
              <TableCell><Input type="number" value={item.quantity} onChange={(e) => edit(item.id, { quantity: +e.target.value })} /></TableCell>
              <TableCell><Input type="number" value={item.price} onChange={(e) => edit(item.id, { price: +e.target.value })} /></TableCell>
              <TableCell>{formatMoney(item.quantity * item.price)}</TableCell>
              <TableCell>
                <Button variant="ghost" size="icon" onClick={() => setItems(items.filter((i) => i !== item))}><Trash2 /></Button>
              </TableCell>
            </TableRow>
          ))}
        </TableBody>
        <Totals subtotal={subtotal} />
      </Table>
      <Button onClick={() => setItems([...items, { id: Date.now(), description: '', quantity: 1, price: 0 }])}><Plus /> Add a line</Button>
      <Button variant="outline" onClick={() => window.print()}><Printer /> Print</Button>
    </div>
  );
}
