import { PgBoss } from "pg-boss";

const boss = new PgBoss(process.env.DATABASE_URL);
boss.on("error", (error) => {
  throw error;
});
boss.on(
  "warning",
  ({ message }) => /slow/i.test(message) || console.log(message),
);
await boss.start();
await boss.createQueue("lost");
await boss.createQueue("mail", {
  partition: true,
  retryLimit: 0,
  deadLetter: "lost",
});
await boss.send("mail", { to: "first" });
await boss.send("mail", { to: "urgent" }, { priority: 1 });
const [done, failed] = [
  ...(await boss.fetch("mail")),
  ...(await boss.fetch("mail")),
];
await boss.complete("mail", done.id);
await boss.fail("mail", failed.id);
await boss.supervise();
const [lost] = await boss.fetch("lost");
console.log(done.data, failed.data, lost.data);
await boss.stop();
