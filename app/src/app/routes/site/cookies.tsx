import { PolicyPage } from "@/features/marketing/components/policy-page";

const clauses = {
  "No tracking":
    "Aangan sets no cookies and loads no analytics, advertising or fonts from other sites.",
  "What your browser keeps":
    "Two items in local storage: your session, so that you stay signed in, and the plan that you chose.",
  "Removing them":
    "Signing out removes the session. Clearing this site's data in your browser removes both.",
};

export default function Cookies() {
  return <PolicyPage title="Cookie policy" clauses={clauses} />;
}
