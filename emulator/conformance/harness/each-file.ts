// Vitest runs this for each file, and the modules that it imports once for each worker.
import { afterAll } from "vitest";
import { stopServers } from "./servers.js";

afterAll(stopServers);
