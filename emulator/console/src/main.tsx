import {
  MutationCache,
  QueryClient,
  QueryClientProvider,
} from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/data.css";

// The server is on this machine, so the browser being offline changes nothing.
const options = { retry: false, networkMode: "always" } as const;

const client: QueryClient = new QueryClient({
  defaultOptions: { queries: options, mutations: options },
  // Any change may show on any screen, and reading again is cheap.
  mutationCache: new MutationCache({
    onSuccess: () => client.invalidateQueries(),
  }),
});

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={client}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}
