/** Every word that the assistant knows. A question with any other word is declined. */
import { keysOf } from "@/config/labels";
import { withCityNames } from "@/lib/cities";

/** Phrases that add nothing to what is asked. */
const filler = `a, an, the, my, our, me, us, i, we, i'm, i've, am, is, are, be, been, being, do, does, have, has, having, got, there,
  what, whats, which, of, in, on, at, for, from, to, with, across, about, under my name, that, those, it, its, their, they, his, her, he, she, them,
  any, anything, some, much, how much, how many, number of, count, total, totals, sum, amount, money, figure, overall, altogether, combined, together, whole, entire,
  please, pls, kindly, please share, kindly share, can you share, show, list, list out, tell, give, see, know, check, find, view, display, let me know, can you, could you, would you, can i see, can i get, can i know,
  may i know, may i see, may i have, may i ask, want to know, want to see, would like to know, i'd like to know, i'd like to see, need to know, remind me, hi, hello, hey, thanks, ok,
  currently, current, now, right now, at present, presently, at the moment, as of now, as of today, still, yet, already, actually, exactly, just, approximately, roughly,
  detail, details, summary, overview, breakdown, break down, split, name, names, one, ones, s, if, whether, rupees, add up, come to, stand, stands, look like, looking, like, lying, sitting`;

const phrases = {
  and: "and, or, plus",
  all: "all",
  except:
    "except, except for, excluding, other than, apart from, besides, outside, not counting",
  not: "not, no, never, without, isn't, aren't, hasn't, haven't, don't, doesn't, didn't, wasn't, weren't, isnt, arent, hasnt, havent, dont, doesnt, didnt, yet to, yet to be",
  past: "was, were, did, had",
  future: "will, going to, expect, expected, expecting, likely, supposed to",
  who: "who, whom, whose, anyone, anybody, someone, people",
  when: "when, date, what day, which day, till when, until when, by when",
  where: "where, address, location, located, situated",
  most: "most, highest, top, maximum, max, best",
  largest: "largest, biggest",
  least: "least, lowest, minimum, min, worst, bottom, fewest",
  smallest: "smallest",
  dearest: "most expensive, costliest, priciest",
  cheapest: "cheapest, least expensive",
  latest: "latest, last, most recent, most recently, newest, last time",
  earliest: "earliest, oldest, first",
  next: "next, soonest, nearest",
  soon: "soon, upcoming, coming up, about to, shortly",
  average: "average, avg, mean",
  each: "each, every, per, by, wise",
  monthly: "monthly, a month, per month, every month, each month",
  yearly: "yearly, annual, annually, a year, per year, every year, per annum",
  byMonth:
    "by month, month wise, monthwise, month by month, which month, what month",
  city: "city, cities",
  category: "category, categories",
  property:
    "property, properties, portfolio, unit, place, real estate, asset, holding",
  own: "own, owned, hold, held, manage, managing, managed by me",
  tenant: "tenant, renter, occupant",
  lives:
    "live, living, stay, staying, reside, residing, renting, occupies, occupying",
  lease:
    "lease, tenancy, tenancies, agreement, contract, rent agreement, rental agreement, lease agreement",
  landlord: "landlord, landlady",
  contact:
    "phone, phone number, mobile, mobile number, contact, contact number, email, email address, email id",
  business: "business, businesses, company, companies, corporate",
  rent: "rent, rental, rent roll, i charge, we charge, charging",
  owes: "owe, owed, owing, arrear, unpaid, dues, behind, behind on, defaulter, defaulted, defaulting, in default, balance, left to pay",
  overdue: "overdue, overdue on, late, late on, past due, missed",
  pending:
    "pending, outstanding, waiting, remaining, left to collect, left to do",
  due: "due, fall due, falling due, payable, need to, needs to be, have to, has to",
  paidUp:
    "paid up, up to date, up to date on, fully paid, paid in full, cleared",
  credit:
    "in credit, credit, credit balance, overpaid, overpayment, paid in advance, paid extra, excess",
  pay: "pay, paying",
  paid: "paid, payment, receipt",
  received:
    "received, receive, collected, collect, collection, came in, come in, brought in, bring in",
  gets: "get, getting, bringing in, brings in, fetch, fetching, generate, generating, collecting",
  income:
    "income, earn, earned, earning, revenue, make, made, making, generated, inflow",
  expense:
    "expense, spend, spent, spending, expenditure, outgoing, outflow, went on, went to, went into, bill",
  net: "net, profit, cash flow, cashflow, surplus, after expenses, profitable",
  cost: "cost, costing, price, cost me, costs me, costing me",
  tds: "tds, tax deducted, tax deducted at source, tds deducted",
  deducted: "deduct, deducted",
  deposit: "deposit, security deposit, security",
  refundable:
    "refundable, have to return, need to return, have to refund, need to refund, to be returned, to be refunded",
  upi: "upi",
  cash: "cash",
  cheque: "cheque",
  bank_transfer: "bank transfer",
  loan: "loan, home loan",
  elsewhere: "xirr, irr, roi, net yield, income tax, tax estimate",
  property_tax: "property tax, property taxes, municipal tax, house tax",
  society_charges:
    "society charges, society fees, society maintenance, society dues, society, maintenance charges",
  insurance: "insurance, insurance premium, premium",
  loan_interest:
    "loan interest, interest, home loan interest, interest on loan",
  brokerage: "brokerage",
  other_income: "other income",
  ends: "end, ending, expire, expiring, expiry, run out, running out, lapse, lapsing, valid, finish, finishing, up for renewal, due for renewal, need renewal, need renewing, renewal",
  ended: "ended, expired, lapsed",
  starts:
    "start, started, starting, begin, began, beginning, move in, moved in, commence, since when",
  active: "active, running, ongoing",
  vacant: "vacant, vacancy, vacancies, empty, unoccupied, unlet, unrented",
  occupied:
    "occupied, let, let out, rented, rented out, leased, leased out, tenanted, on rent",
  occupancy: "occupancy, occupancy rate, vacancy rate",
  share: "percentage, percent, share, proportion",
  listed: "listed, listing, advertised, on the market",
  forSale: "for sale, put up for sale, on sale",
  forRent: "available for rent, listed for rent, up for rent, put up for rent",
  asking: "asking, asking price, asking rent",
  value: "worth, value, valued, valuation, valuable, market value",
  bought: "buy, bought, purchase, purchased, acquire, acquired",
  invested: "invest, invested, investment",
  stampDuty: "stamp duty",
  gain: "gain, gained, appreciation, appreciated, capital gain, gone up",
  size: "area, size, how big, how large, big, large, square feet, sq ft, sqft, square footage, bedroom, bhk",
  yield:
    "yield, yielding, gross yield, rental yield, rental return, performing, performer, perform",
  repair:
    "repair, maintenance, complaint, request, issue, ticket, repair job, repair work, maintenance work",
  open: "open, unresolved, unfinished, incomplete",
  inProgress: "in progress, underway, being worked on, being fixed",
  done: "done, resolved, fixed, completed, finished, closed",
  urgent: "urgent, high priority, emergency",
  raised: "raised, raise, reported, logged, filed",
  status: "status, stage",
  duty: "duty, duties, compliance, legal, deadline, task, obligation",
  police: "police, police verification, verification",
  registration: "registration, register, registered",
  document: "document, doc, paper, paperwork, file, on file, uploaded, stored",
  certificate: "certificate",
  policy: "policy, policies, have insurance, has insurance",
  sale_deed: "sale deed, deed",
  encumbrance_certificate: "encumbrance certificate, encumbrance",
  occupancy_certificate: "occupancy certificate",
  khata_or_patta: "khata, patta",
  property_tax_receipt: "property tax receipt, tax receipt",
  deal: "deal, pipeline",
  commission: "commission",
  closing: "close, closing",
  lead: "lead",
  site_visit: "site visit",
  negotiation: "negotiation, negotiating, under negotiation",
  documentation: "documentation",
  won: "won, win",
  lost: "lost, lose, fell through",
  sale: "sale",
  letting: "letting",
  enquiry: "enquiry, enquiries, inquiry, inquiries, enquired",
  fresh: "new, unhandled, unanswered",
};

export type Tag = keyof typeof phrases;

const tagsByPhrase = new Map<string, Tag | "filler">([
  ...filler.split(/,\s+/).map((phrase) => [phrase, "filler"] as const),
  ...keysOf(phrases).flatMap((tag) =>
    phrases[tag].split(", ").map((phrase) => [phrase, tag] as const),
  ),
]);

/** A final "s" is a plural or a verb's ending. */
export function tagOf(phrase: string): Tag | "filler" | undefined {
  return (
    tagsByPhrase.get(phrase) ??
    (phrase.length > 3 ? tagsByPhrase.get(phrase.replace(/s$/, "")) : undefined)
  );
}

/** Lower-case words and numbers. `1,50,000`, `2.5` and `2025-26` stay whole. */
export function wordsOf(text: string): string[] {
  const plain = withCityNames(text)
    .replaceAll("’", "'")
    .replace(/'s\b/g, "")
    .replaceAll("%", " percent ")
    .replaceAll("&", " and ")
    .replace(/(\d)(bhk|k|l|lakhs?|cr)\b/g, "$1 $2")
    .replace(/\b(fy|rs)\.?(\d)/g, "$1 $2");
  // Signs such as ">" and "$" are kept, so that they count as words not understood.
  return (
    plain.match(
      /\d+(?:[,./-]\d+)+|[\p{L}\p{M}\p{N}]+(?:'\p{L}+)?|[<>=+$€£]/gu,
    ) ?? []
  );
}
