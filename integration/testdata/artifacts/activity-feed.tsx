import { useEffect, useState } from "react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Skeleton } from "@/components/ui/skeleton";

export default function ActivityFeed() {
  const [viewer, setViewer] = useState<{ name: string } | null>(null);
  const feed = useInfiniteQuery(tools.audit.events.list.infiniteQueryOptions({ limit: 20 }, { getNextPageParam: (page) => page.next }));

  useEffect(() => {
    const controller = new AbortController();
    fetch("/api/me", { signal: controller.signal })
      .then((response) => response.json())
      .then(setViewer)
      .catch(() => setViewer(null));
    return () => controller.abort();
  }, []);

  if (feed.isPending) return <Skeleton className="h-40 w-full" />;
  if (feed.isError) return <p role="alert">{feed.error.message}</p>;
  return (
    <ul aria-label={`Activity for ${viewer?.name}`}>
      {feed.data.pages.flatMap((page) => page.events).map((event) => <li key={event.id}>{event.summary}</li>)}
    </ul>
  );
}
