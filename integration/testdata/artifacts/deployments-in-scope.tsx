function Component() {
  const { data, isLoading } = useQuery(tools.cloud.deployments.list.queryOptions({ limit: 10 }));
  const failing = data.deployments.filter((d) => d.state === "error");

  if (isLoading) return <Skeleton className="h-32" />;
  return (
    <Card>
      <CardHeader><CardTitle><Rocket /> {failing.length} failing</CardTitle></CardHeader>
      <CardContent>{failing.map((d) => <Badge key={d.id}>{d.name}</Badge>)}</CardContent>
    </Card>
  );
}
