// Runs in Deno before a function's own code, and makes Deno act as Supabase's edge runtime does.
/* global Deno */

const { serve, listen, exit } = Deno;
const loopback = { hostname: "127.0.0.1", port: 0 };
let listening = false;

function announce({ port }) {
  if (listening) return;
  listening = true;
  // worker.rs waits for this line.
  console.log(`\u0001listening ${port}`);
  // The emulator holds our standard input open, so this ends however the emulator does. Started
  // any earlier, the read would keep Deno from going on to the function.
  Deno.stdin.readable.pipeTo(new WritableStream()).finally(() => exit());
}

// Whatever port the function asks for, it gets a free one.
Deno.serve = (first, second) => {
  const options = typeof first === "function" ? second : first;
  const handler = [first, second, options?.handler].find(
    (candidate) => typeof candidate === "function",
  );
  const { onError, signal } = options ?? {};
  return serve({ ...loopback, onError, signal, onListen: announce }, handler);
};

// The standard library's older `serve` listens by itself.
Deno.listen = () => {
  const listener = listen(loopback);
  announce(listener.addr);
  return listener;
};

// So do Express and its kin. Node's HTTP module is slow to load, so only they pay for it.
if (/\.listen\(/.test(Deno.readTextFileSync(new URL(Deno.mainModule)))) {
  const { prototype } = globalThis.process.getBuiltinModule("node:http").Server;
  const { listen: listenOn } = prototype;
  prototype.listen = function (...values) {
    const callback = values.find((value) => typeof value === "function");
    this.once("listening", () => announce(this.address()));
    return listenOn.call(this, loopback.port, loopback.hostname, callback);
  };
}

globalThis.EdgeRuntime = {
  waitUntil: (promise) => promise,
};

// A failed background task is logged, and later calls are still served.
globalThis.addEventListener("unhandledrejection", (event) => {
  if (!listening) return;
  event.preventDefault();
  console.error(event.reason);
});

// Importing the function any earlier would make its `import.meta.main` false.
globalThis.addEventListener("load", async () => {
  const { default: exported } = await import(Deno.mainModule);
  if (!listening && typeof exported?.fetch === "function") {
    Deno.serve((request, info) => exported.fetch(request, info));
  }
  setTimeout(() => {
    if (listening) return;
    console.error("error: The function never called Deno.serve.");
    exit(1);
  }, 5000);
});
