import { Link } from "react-router";
import logo from "@/assets/logo.svg";

export function Logo() {
  return (
    <Link
      to="/"
      className="inline-flex items-center gap-2.5 font-display text-xl font-semibold"
    >
      <img src={logo} alt="" className="size-8" />
      Aangan
    </Link>
  );
}
