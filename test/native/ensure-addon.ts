// Builds the addon if it is missing or stale. Import this before shardwise, since it rebuilds `dist/`.

import { execFileSync, spawnSync } from "node:child_process";

delete process.env.SHARDWISE_BACKEND;
const { stdout } = spawnSync(process.execPath, ["--print", 'require("shardwise/parallel").backend()']);
if (String(stdout).trim() !== "native") execFileSync("npm", ["run", "build:native"], { stdio: "inherit" });
