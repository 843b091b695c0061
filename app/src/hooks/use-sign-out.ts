import { useNavigate } from "react-router";
import { useAuth } from "@/lib/auth";

export function useSignOut(): () => void {
  const { signOut } = useAuth();
  const navigate = useNavigate();
  return () => {
    // Leave first, or the guard would see the session end and redirect to /signin.
    void Promise.resolve(navigate("/", { flushSync: true })).then(signOut);
  };
}
