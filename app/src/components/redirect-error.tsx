import { useLocation } from "react-router";
import { Notice } from "./ui/notice";

/** Why a mailed link or a social sign-in failed, as the auth server puts it in the URL. */
export function useRedirectError(): string | null {
  const { hash, search } = useLocation();
  const reason = new URLSearchParams(`${search}&${hash.slice(1)}`);
  if (!reason.has("error")) return null;
  const description = reason.get("error_description") ?? "";
  return description === "" ? "The sign-in was refused." : description;
}

export function RedirectError() {
  const error = useRedirectError();
  return error && <Notice kind="error">{error}</Notice>;
}
