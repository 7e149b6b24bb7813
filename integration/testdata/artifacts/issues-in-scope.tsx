function App() {
  const [state, setState] = useState("open");
  const client = useQueryClient();
  const issues = useQuery(tools.tracker.issues.list.queryOptions({ state }));
  const close = useMutation(
    tools.tracker.issues.close.mutationOptions({
      onSuccess: () => client.invalidateQueries(tools.tracker.issues.list.queryFilter()),
    }),
  );

  return (
    <Card>
      <CardHeader>
        <CardTitle className="flex items-center gap-2">
          <CircleDot size={16} /> Issues {issues.isFetching && <Loader2 className="animate-spin" />}
        </CardTitle>
        <Button variant="outline" onClick={() => setState(state === "open" ? "closed" : "open")}>Showing {state}</Button>
      </CardHeader>
      <CardContent className={cn("space-y-2", close.isPending && "opacity-50")}>
        {issues.isPending && [0, 1, 2].map((i) => <Skeleton key={i} className="h-8" />)}
        {issues.error && <Alert variant="destructive">{issues.error.message}</Alert>}
        {issues.data?.items.map((issue) => (
          <div key={issue.id} className="flex justify-between">
            {issue.title}
            <Button size="sm" onClick={() => close.mutate({ id: issue.id })}>Close</Button>
          </div>
        ))}
      </CardContent>
    </Card>
  );
}
