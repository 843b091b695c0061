import type { Factor } from "@supabase/supabase-js";
import { challengeFactor, verifyFactor } from "@/api/second-factor";
import { CodeForm } from "@/components/code-form";
import { Button } from "@/components/ui/button";
import { useAction } from "@/hooks/use-action";

export function FactorChallenge({ factor }: { factor: Factor }) {
  const send = useAction(challengeFactor, "Code sent");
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
      {(!byPhone || send.data) && (
        <CodeForm verify={(code) => verifyFactor(factor.id, code, send.data)} />
      )}
    </>
  );
}
