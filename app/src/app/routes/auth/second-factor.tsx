import { useState } from "react";
import { CardPage } from "@/components/layouts/page";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/filters";
import { FactorChallenge } from "@/features/auth/components/factor-challenge";
import { useSignOut } from "@/hooks/use-sign-out";
import { useUser } from "@/lib/auth";

/** Stands in for any protected page until the session has passed a second factor. */
export default function SecondFactor() {
  const signOut = useSignOut();
  const factors =
    useUser().factors?.filter(({ status }) => status === "verified") ?? [];
  const [chosen, setChosen] = useState<string>();
  const factor = factors.find(({ id }) => id === chosen) ?? factors[0];
  const names = Object.fromEntries(
    factors.map((each) => [each.id, each.friendly_name ?? each.factor_type]),
  );

  return (
    <CardPage title="Two-step verification">
      {factor && factors.length > 1 && (
        <Choice
          label="Method"
          className="w-full"
          options={names}
          value={factor.id}
          onChange={setChosen}
        />
      )}
      {factor && <FactorChallenge key={factor.id} factor={factor} />}
      <Button variant="ghost" className="w-full" onClick={signOut}>
        Sign Out
      </Button>
    </CardPage>
  );
}
