import { Button } from "@/components/ui/button";
import { keysOf } from "@/config/labels";
import { providers } from "@/config/providers";
import { useAction } from "@/hooks/use-action";
import { signInWithProvider } from "../api/sign-in";

export function SocialSignIn() {
  const signIn = useAction(signInWithProvider);
  return (
    <div className="grid grid-cols-2 gap-3">
      <p className="col-span-2 flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
        or continue with
      </p>
      {keysOf(providers).map((provider) => (
        <Button
          key={provider}
          variant="secondary"
          onClick={() => {
            signIn.mutate(provider);
          }}
        >
          {providers[provider]}
        </Button>
      ))}
    </div>
  );
}
