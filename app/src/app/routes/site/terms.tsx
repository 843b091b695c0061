import { PolicyPage } from "@/features/marketing/components/policy-page";

const clauses = {
  "The service":
    "Aangan keeps records of properties, leases and deals. It is in beta and is offered as it stands. It is not a party to any lease or sale, and it holds no money.",
  "Your part":
    "Keep your password safe. List only what you own or may market, and add other people's details only with their consent.",
  "Estimates are not advice":
    "Tax, yield and compliance figures come from your records and from rates that change with the law and by state. Check them with a professional before you act.",
  Plans:
    "A plan sets how many properties and documents you can add. No payment is taken for any plan.",
};

export default function Terms() {
  return <PolicyPage title="Terms of service" clauses={clauses} />;
}
