import { expect } from "vitest";
import { send, test } from "./bookshop.js";

test.for([
  ["id=1", 400, "PGRST100"],
  ["id=near.1", 400, "PGRST100"],
  ["id=is.maybe", 400, "PGRST100"],
  ["id=in.(1,2", 400, "PGRST100"],
  ["or=()", 400, "PGRST100"],
  ["or=(id.eq.1", 400, "PGRST100"],
  [`or=(${"or(".repeat(200)}id.eq.1${")".repeat(201)}`, 400, "PGRST100"],
  ["order=id.sideways", 400, "PGRST100"],
  ["authors.id=eq.1", 400, "PGRST108"],
  ["isbn=eq.1", 400, "42703"],
  ["id=eq.one", 400, "22P02"],
  ["binding=eq.leather", 400, "22P02"],
  ["title=eq.a%00b", 400, "22021"],
  ["id=like.1", 404, "42883"],
] as const)("refuses %s", async ([query, status, code], { sandbox }) => {
  expect(await send(sandbox, `books?${query}`)).toMatchObject({
    status,
    body: { code },
  });
});

test("a syntax error says where it is and what was expected", async ({
  sandbox,
}) => {
  expect((await send(sandbox, "books?id=0")).body).toEqual({
    code: "PGRST100",
    message: '"failed to parse filter (0)" (line 1, column 1)',
    details: 'unexpected "0" expecting "not" or operator (eq, gt, ...)',
    hint: null,
  });
});

test.for([
  ["id=eq.2", [2]],
  ["id=neq.2", [1, 3, 4]],
  ["price=gt.250", [3]],
  ["price=gte.250&price=lt.400", [1]],
  ["price=lte.99.50", [2, 4]],
  ["binding=not.eq.paper", [1]],
  ["binding=isdistinct.paper", [1, 4]],
  ["title=like.*iver*", [1, 2]],
  ["title=ilike.river%25", [1]],
  ["title=match.^[RS]", [1, 3]],
  ["title=imatch.^the", [2]],
  ["title=like(any).{R*,A*}", [1, 4]],
  ["title=ilike(all).{*river*,*song*}", [1]],
  ["id=eq(any).{1,3}", [1, 3]],
  ["id=in.(1,4)", [1, 4]],
  ["id=in.()", []],
  ["id=not.in.(1,4)", [2, 3]],
  ['title=in.("Salt, sand (and sea)",Anonymous)', [3, 4]],
  ["in_print=is.true", [1, 3]],
  ["in_print=is.false", [2]],
  ["in_print=is.unknown", [4]],
  ["author_id=is.NULL", [4]],
  ["author_id=is.not_null", [1, 2, 3]],
  ["keywords=cs.{water}", [1, 2]],
  ["keywords=cd.{water,travel}", [2, 3]],
  ["keywords=ov.{poems,travel}", [1, 3]],
  ['details=cs.{"pages":90}', [1]],
  ["ages=ov.[10,13)", [1, 2]],
  ["ages=sl.[18,20)", [1, 2]],
  ["ages=sr.[0,12)", [2, 3]],
  ["ages=nxr.[0,18)", [1, 2]],
  ["ages=nxl.[12,13)", [2, 3]],
  ["ages=adj.[0,8)", [1]],
  ["title=fts(english).river", [1, 2]],
  ["title=plfts(english).run river", [2]],
  ["title=phfts(english).river song", [1]],
  ["title=wfts(english).river -song", [2]],
  ["details->pages=gt.100", [2, 3]],
  ["details->print->>city=eq.Pune", [1]],
  ["details->prizes->>-1=eq.Teak", [1]],
  ["keywords->>0=eq.water", [2]],
  ["caption=like.*at 10.00", [4]],
  ["or=(id.eq.1,price.gt.300)", [1, 3]],
  ["not.or=(id.eq.1,price.gt.300)", [2, 4]],
  [
    "or=(id.eq.4,and(in_print.is.true,not.or(id.in.(1,2),keywords.cs.{a,b})))",
    [3, 4],
  ],
  ['or=(title.eq."Salt, sand (and sea)",id.eq.1)&and=(id.gt.1)', [3]],
  ["title=eq.'; delete from books; --", []],
] as const)("%s", async ([query, ids], { sandbox }) => {
  const { body } = await send(sandbox, `books?select=id&order=id&${query}`);
  expect(body).toEqual(ids.map((id) => ({ id })));
});
