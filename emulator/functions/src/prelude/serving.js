// The ways in which a function serves, and the memory that it may hold while it does.
/* global Deno, settings, exit, report, followInstructions */

const { serve, listen, memoryUsage } = Deno;
const loopback = { hostname: "127.0.0.1", port: 0 };
let listening = false;

function announce({ port }) {
  if (listening) return;
  listening = true;
  report(`listening ${port}`);
  // Started any earlier, these would keep Deno from going on to the function.
  followInstructions();
  setInterval(checkMemory, 1000);
}

/** Counts what the edge runtime counts: the heap, and the buffers outside it. */
function checkMemory() {
  const { heapUsed, external } = memoryUsage();
  if (heapUsed + external <= (settings.memory ?? Infinity)) return;
  report("memory full");
  exit(1);
}

// Whatever port the function asks for, it gets a free one. In Deno 2.8 this has no setter.
Object.defineProperty(Deno, "serve", {
  writable: true,
  value(first, second) {
    const options = typeof first === "function" ? second : first;
    const handler = [first, second, options?.handler].find(
      (candidate) => typeof candidate === "function",
    );
    const { onError, signal } = options ?? {};
    const checked = async (request, info) => {
      const response = await handler(request, info);
      checkMemory();
      return response;
    };
    return serve({ ...loopback, onError, signal, onListen: announce }, checked);
  },
});

// The standard library's older `serve` listens by itself.
Deno.listen = () => {
  const listener = listen(loopback);
  announce(listener.addr);
  return listener;
};

const tasks = new Set();

globalThis.EdgeRuntime = {
  waitUntil(promise) {
    // It rejects as the promise does, which is logged below.
    const task = Promise.resolve(promise).finally(() => tasks.delete(task));
    tasks.add(task);
    return promise;
  },
};

// Functions make their session as they load, so only using it fails.
globalThis.Supabase = {
  ai: {
    Session: class {
      async run() {
        throw new Error("Supabase.ai is not supported by the emulator.");
      }
    },
  },
};

/** Resolves once no background task is left. */
export async function drain() {
  while (tasks.size > 0) await Promise.allSettled(tasks);
}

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
