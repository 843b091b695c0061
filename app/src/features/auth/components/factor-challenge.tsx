import type { Factor } from "@supabase/supabase-js";
import { useState } from "react";
import { challengeFactor, verifyFactor } from "@/api/second-factor";
import { CodeForm } from "@/components/code-form";
import { Button } from "@/components/ui/button";
import { useAction } from "@/hooks/use-action";

export function FactorChallenge({ factor }: { factor: Factor }) {
  // Kept here: while a second code is asked for, or if that is refused, the first still works.
  const [challengeId, setChallengeId] = useState<string>();
  const send = useAction(
    (id: string) => challengeFactor(id).then(setChallengeId),
    "Code sent",
  );
  const byPhone = factor.factor_type === "phone";
  return (
    <>
      <p className="text-sm text-muted">
        {byPhone
          ? "We will send a code to your phone."
          : "Enter the code that your authenticator app shows."}
      </p>
      {byPhone && (
        <Button
          variant="secondary"
          className="w-full"
          disabled={send.isPending}
          onClick={() => {
            send.mutate(factor.id);
          }}
        >
          Send code
        </Button>
      )}
      {(!byPhone || challengeId) && (
        <CodeForm
          verify={(code) => verifyFactor(factor.id, code, challengeId)}
        />
      )}
    </>
  );
}
