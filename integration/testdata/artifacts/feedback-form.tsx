import { useState } from "react";
import { FormControl, FormItem, FormLabel } from "@/components/ui/form";
import { Textarea } from "@/components/ui/textarea";
import { Button } from "@/components/ui/button";

export default function FeedbackForm() {
  const [comment, setComment] = useState("");
  return (
    <form className="space-y-4 p-6" onSubmit={(e) => e.preventDefault()}>
      <FormItem>
        <FormLabel>What could be better?</FormLabel>
        <FormControl>
          <Textarea value={comment} onChange={(e) => setComment(e.target.value)} />
        </FormControl>
      </FormItem>
      <Button disabled={!comment}>Send</Button>
    </form>
  );
}
