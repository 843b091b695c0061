import { PolicyPage } from "@/features/marketing/components/policy-page";

const clauses = {
  "What we keep":
    "Your account details, the records and files that you add, and the messages that you send us. We do not sell them or use them for advertising.",
  "Who sees your records":
    "You do. A manager sees the properties that you assign. A tenant sees their own lease, receipts and requests, with your name and PAN for those receipts.",
  "What is public":
    "A property that you list shows its photos, locality, size, description, asking price and your name. Agents and agencies also appear in the directory, with their phone number and all else in their profile but the PAN. Anyone who has the link to a profile or property photo can open it.",
  "Your choices":
    "You can edit or delete your records and export your ledger at any time. To close your account or leave the newsletter, write to us from the contact page.",
};

export default function Privacy() {
  return <PolicyPage title="Privacy policy" clauses={clauses} />;
}
