export const questions: Record<string, string> = {
  "What is Aangan?":
    "A real estate portfolio management platform for India. It keeps your properties, tenants, money, papers and deals together, and works out what they earn.",
  "Who is it for?":
    "Property Owners, NRI Investors, Real Estate Agents, Property Agencies, Tenants and Property Managers. Each user type has features tailored to it.",
  "Can I try it for free?":
    "Yes. The Free plan has every feature for a small portfolio, with no card and no time limit.",
  "Can I bring my spreadsheet?":
    "Yes. Save it as CSV and import it. You see a preview first, with any problem listed by row.",
  "How does it help if I live abroad?":
    "Assign a local manager to each property and watch rent and repairs as they are recorded. Tax deducted at the non-resident rate is totalled for your return.",
  "What do my tenants see?":
    "Only their own lease, dues, receipts and repair requests, once you give them the lease's invite code.",
  "Does Aangan collect rent for me?":
    "No. Tenants pay you as they do today, by UPI, transfer, cheque or cash. You record the payment and Aangan issues the receipt.",
  "How do the AI insights work?":
    "They are computed from your own records by fixed rules, and link to those records. Nothing is sent to an outside model.",
  "Is the tax figure exact?":
    "It is an estimate from rates that you can see and edit. Confirm it with your chartered accountant before you file.",
  "How is my data protected?":
    "The database checks every request against who you are. Papers sit in private storage, and you can add two-step verification.",
};
