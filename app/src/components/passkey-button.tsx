import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useAction } from "@/hooks/use-action";

type Props = {
  action: () => Promise<void>;
  done?: string;
  className?: string;
  children: ReactNode;
};

/** Starts the browser's passkey prompt, or says why this page cannot. */
export function PasskeyButton({ action, done, className, children }: Props) {
  const prompt = useAction(action, done);
  // Browsers refuse passkeys at an IP address.
  if (location.hostname === "127.0.0.1") {
    const named = new URL(location.pathname, location.origin);
    named.hostname = "localhost";
    return (
      <p className="text-sm text-muted">
        To use a passkey, open Aangan at{" "}
        <a href={named.href} className="link underline">
          {named.host}
        </a>
        .
      </p>
    );
  }
  if (!("PublicKeyCredential" in window))
    return (
      <p className="text-sm text-muted">
        Passkeys need HTTPS and a browser that supports them.
      </p>
    );
  return (
    <Button
      variant="secondary"
      className={className}
      disabled={prompt.isPending}
      onClick={() => {
        prompt.mutate();
      }}
    >
      <KeyRound aria-hidden className="size-4" />
      {children}
    </Button>
  );
}
