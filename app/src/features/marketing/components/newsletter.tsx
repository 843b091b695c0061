import { useState } from "react";
import { Button } from "@/components/ui/button";
import { useAction } from "@/hooks/use-action";
import { subscribe } from "../api/messages";

/** The browser validates this one field, which keeps the form libraries off the landing page. */
export function Newsletter() {
  const [email, setEmail] = useState("");
  const signUp = useAction(subscribe, "You are subscribed");
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        signUp.mutate(email, {
          onSuccess: () => {
            setEmail("");
          },
        });
      }}
    >
      <label htmlFor="newsletter" className="block text-sm font-semibold">
        Get our monthly newsletter
      </label>
      <div className="flex gap-2">
        <input
          id="newsletter"
          type="email"
          required
          pattern=".+@.+\..+"
          placeholder="you@example.com"
          className="control"
          value={email}
          onChange={(event) => {
            setEmail(event.target.value);
          }}
        />
        <Button type="submit" disabled={signUp.isPending}>
          Subscribe
        </Button>
      </div>
    </form>
  );
}
