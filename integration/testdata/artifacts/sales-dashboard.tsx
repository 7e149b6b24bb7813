import React, { useState, useMemo, useEffect } from 'react';
import { Card, CardContent, CardDescription, CardHeader, CardTitle } from '@/components/ui/card';
import { Tabs, TabsContent, TabsList, TabsTrigger } from '@/components/ui/tabs';
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from '@/components/ui/select';
import { Table, TableBody, TableCell, TableHead, TableHeader, TableRow } from '@/components/ui/table';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { Progress } from '@/components/ui/progress';
import { Avatar, AvatarFallback, AvatarImage } from '@/components/ui/avatar';
import {
  AreaChart, Area, BarChart, Bar, PieChart, Pie, Cell,
  XAxis, YAxis, CartesianGrid, Tooltip, Legend, ResponsiveContainer,
} from 'recharts';
import { DollarSign, Users, ShoppingCart, TrendingUp, TrendingDown, Download, Search, ArrowUpDown } from 'lucide-react';

type Status = 'paid' | 'pending' | 'refunded';

interface Order {
  id: string;
  customer: string;
  region: string;
  amount: number;
  status: Status;
  placed: Date;
}

const MONTHLY = [
  { month: 'Jan', revenue: 42100, costs: 30200, orders: 310 },
  { month: 'Feb', revenue: 39800, costs: 29100, orders: 288 },
  { month: 'Mar', revenue: 51200, costs: 33400, orders: 371 },
  { month: 'Apr', revenue: 48900, costs: 32800, orders: 352 },
  { month: 'May', revenue: 56700, costs: 35100, orders: 409 },
  { month: 'Jun', revenue: 61300, costs: 37900, orders: 446 },
  { month: 'Jul', revenue: 58800, costs: 37200, orders: 421 },
  { month: 'Aug', revenue: 64200, costs: 38800, orders: 468 },
  { month: 'Sep', revenue: 69900, costs: 41000, orders: 502 },
  { month: 'Oct', revenue: 72400, costs: 42600, orders: 519 },
  { month: 'Nov', revenue: 88100, costs: 50300, orders: 655 },
  { month: 'Dec', revenue: 94600, costs: 53900, orders: 701 },
];

const REGIONS = ['North', 'South', 'East', 'West'];
const COLORS = ['#6366f1', '#22c55e', '#f59e0b', '#ef4444'];
const STATUSES: Status[] = ['paid', 'paid', 'pending', 'paid', 'refunded'];

const makeOrders = (count: number): Order[] =>
  Array.from({ length: count }, (_, i) => ({
    id: `ORD-${String(1001 + i).padStart(5, '0')}`,
    customer: `Customer ${String.fromCharCode(65 + (i % 26))}`,
    region: REGIONS[i % REGIONS.length],
    amount: Math.round(Math.random() * 90000 + 2000) / 100,
    status: STATUSES[i % STATUSES.length],
    placed: new Date(2024, 11, 28 - (i % 27)),
  }));

const currency = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

const StatCard: React.FC<{ title: string; value: string; change: number; icon: React.ElementType }> = ({
  title,
  value,
  change,
  icon: Icon,
}) => (
  <Card>
    <CardHeader className="flex flex-row items-center justify-between pb-2">
      <CardTitle className="text-sm font-medium">{title}</CardTitle>
      <Icon className="h-4 w-4 text-muted-foreground" />
    </CardHeader>
    <CardContent>
      <div className="text-2xl font-bold">{value}</div>
      <p className={`flex items-center gap-1 text-xs ${change >= 0 ? 'text-green-600' : 'text-red-600'}`}>
        {change >= 0 ? <TrendingUp size={12} /> : <TrendingDown size={12} />}
        {Math.abs(change).toFixed(1)}% from last month
      </p>
    </CardContent>
  </Card>
);

const SalesDashboard = () => {
  const [orders] = useState(() => makeOrders(24));
  const [range, setRange] = useState('12');
  const [query, setQuery] = useState('');
  const [descending, setDescending] = useState(true);
  const [page, setPage] = useState(0);

  useEffect(() => {
    document.title = `Sales, last ${range} months`;
  }, [range]);

  const months = useMemo(() => MONTHLY.slice(-Number(range)), [range]);
  const revenue = months.reduce((sum, m) => sum + m.revenue, 0);
  const count = months.reduce((sum, m) => sum + m.orders, 0);
  const [previous, latest] = MONTHLY.slice(-2);

  const byRegion = useMemo(
    () =>
      REGIONS.map((name) => ({
        name,
        value: orders.filter((o) => o.region === name).reduce((sum, o) => sum + o.amount, 0),
      })),
    [orders],
  );

  const visible = useMemo(
    () =>
      orders
        .filter((o) => `${o.id} ${o.customer}`.toLowerCase().includes(query.toLowerCase()))
        .sort((a, b) => (descending ? b.amount - a.amount : a.amount - b.amount)),
    [orders, query, descending],
  );

  const exportCsv = () => {
    const rows = visible.map((o) => [o.id, o.customer, o.amount].join(','));
    const url = URL.createObjectURL(new Blob([rows.join('\n')], { type: 'text/csv' }));
    const link = document.createElement('a');
    link.href = url;
    link.download = 'orders.csv';
    link.click();
    URL.revokeObjectURL(url);
  };

  return (
    <div className="min-h-screen space-y-6 bg-gray-50 p-8">
      <header className="flex items-center justify-between">
        <div>
          <h1 className="text-3xl font-bold tracking-tight">Sales overview</h1>
          <p className="text-muted-foreground">
            Updated {new Date().toLocaleDateString('en-US', { weekday: 'long', month: 'long', day: 'numeric' })}
          </p>
        </div>
        <div className="flex gap-2">
          <Select value={range} onValueChange={setRange}>
            <SelectTrigger className="w-40">
              <SelectValue placeholder="Range" />
            </SelectTrigger>
            <SelectContent>
              <SelectItem value="3">Last 3 months</SelectItem>
              <SelectItem value="6">Last 6 months</SelectItem>
              <SelectItem value="12">Last 12 months</SelectItem>
            </SelectContent>
          </Select>
          <Button variant="outline" onClick={exportCsv}>
            <Download className="h-4 w-4" /> Export
          </Button>
        </div>
      </header>

      <div className="grid gap-4 md:grid-cols-3">
        <StatCard title="Revenue" value={currency.format(revenue)} change={(latest.revenue / previous.revenue - 1) * 100} icon={DollarSign} />
        <StatCard title="Orders" value={count.toLocaleString()} change={(latest.orders / previous.orders - 1) * 100} icon={ShoppingCart} />
        <StatCard title="Customers" value={compact.format(12840)} change={-1.4} icon={Users} />
      </div>

      <Tabs defaultValue="revenue">
        <TabsList>
          <TabsTrigger value="revenue">Revenue</TabsTrigger>
          <TabsTrigger value="orders">Orders</TabsTrigger>
          <TabsTrigger value="regions">Regions</TabsTrigger>
        </TabsList>
        <TabsContent value="revenue">
          <Card>
            <CardHeader>
              <CardTitle>Revenue and costs</CardTitle>
              <CardDescription>By month, before tax</CardDescription>
            </CardHeader>
            <CardContent>
              <ResponsiveContainer width="100%" height={320}>
                <AreaChart data={months}>
                  <defs>
                    <linearGradient id="fill" x1="0" y1="0" x2="0" y2="1">
                      <stop offset="5%" stopColor="#6366f1" stopOpacity={0.7} />
                      <stop offset="95%" stopColor="#6366f1" stopOpacity={0} />
                    </linearGradient>
                  </defs>
                  <CartesianGrid strokeDasharray="3 3" />
                  <XAxis dataKey="month" />
                  <YAxis tickFormatter={(v) => `$${compact.format(v)}`} />
                  <Tooltip formatter={(v: number) => currency.format(v)} />
                  <Legend />
                  <Area type="monotone" dataKey="revenue" stroke="#6366f1" fill="url(#fill)" />
                  <Area type="monotone" dataKey="costs" stroke="#ef4444" fillOpacity={0} />
                </AreaChart>
              </ResponsiveContainer>
            </CardContent>
          </Card>
        </TabsContent>
        <TabsContent value="orders">
          <ResponsiveContainer width="100%" height={320}>
            <BarChart data={months}>
              <XAxis dataKey="month" />
              <YAxis />
              <Bar dataKey="orders" fill="#22c55e" radius={[4, 4, 0, 0]} />
            </BarChart>
          </ResponsiveContainer>
        </TabsContent>
        <TabsContent value="regions">
          <ResponsiveContainer width="100%" height={320}>
            <PieChart>
              <Pie data={byRegion} dataKey="value" label={({ name, percent }) => `${name} ${(percent * 100).toFixed(0)}%`}>
                {byRegion.map((entry, i) => (
                  <Cell key={entry.name} fill={COLORS[i]} />
                ))}
              </Pie>
            </PieChart>
          </ResponsiveContainer>
        </TabsContent>
      </Tabs>

      <Card>
        <CardHeader>
          <CardTitle>Recent orders</CardTitle>
          <div className="relative">
            <Search className="absolute left-2 top-2.5 h-4 w-4 text-gray-400" />
            <Input
              className="pl-8"
              placeholder="Search orders"
              value={query}
              onChange={(e) => {
                setQuery(e.target.value);
                setPage(0);
              }}
            />
          </div>
        </CardHeader>
        <CardContent>
          <Table>
            <TableHeader>
              <TableRow>
                <TableHead>Order</TableHead>
                <TableHead>Customer</TableHead>
                <TableHead>Date</TableHead>
                <TableHead>Status</TableHead>
                <TableHead>
                  <Button variant="ghost" size="sm" onClick={() => setDescending((d) => !d)}>
                    Amount <ArrowUpDown className="h-3 w-3" />
                  </Button>
                </TableHead>
              </TableRow>
            </TableHeader>
            <TableBody>
              {visible.slice(page * 8, page * 8 + 8).map((order) => (
                <TableRow key={order.id}>
                  <TableCell className="font-mono">{order.id}</TableCell>
                  <TableCell className="flex items-center gap-2">
                    <Avatar className="h-6 w-6">
                      <AvatarImage src="/api/placeholder/32/32" alt="" />
                      <AvatarFallback>{order.customer.at(-1)}</AvatarFallback>
                    </Avatar>
                    {order.customer}
                  </TableCell>
                  <TableCell>{order.placed.toLocaleDateString()}</TableCell>
                  <TableCell>
                    <Badge variant={order.status === 'refunded' ? 'destructive' : 'secondary'}>{order.status}</Badge>
                  </TableCell>
                  <TableCell>{currency.format(order.amount)}</TableCell>
                </TableRow>
              ))}
            </TableBody>
          </Table>
          <div className="mt-4 flex items-center gap-4">
            <Button size="sm" disabled={page === 0} onClick={() => setPage(page - 1)}>Previous</Button>
            <Progress value={((page + 1) * 8 * 100) / Math.max(visible.length, 8)} />
            <Button size="sm" disabled={(page + 1) * 8 >= visible.length} onClick={() => setPage(page + 1)}>Next</Button>
          </div>
        </CardContent>
      </Card>
    </div>
  );
};

export default SalesDashboard;
