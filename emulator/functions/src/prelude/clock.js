// Gives a function the sandbox's time. Timers and `performance.now()` measure lengths, and stay real.
/* global sandbox */

const { now: realNow } = Date;
const now = () => Math.floor(realNow() + sandbox.offsetMicros / 1000);

Date.now = now;
Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
  apply: (RealDate) => new RealDate(now()).toString(),
  construct: (RealDate, values, target) =>
    Reflect.construct(RealDate, values.length > 0 ? values : [now()], target),
});
