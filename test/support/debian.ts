import { execFileSync, spawnSync } from "node:child_process";

/** Installs the Debian packages that are missing, and throws if it cannot. */
export function ensureDebianPackages(...names: string[]): void {
  const missing = names.filter((name) => {
    const { stdout } = spawnSync("dpkg-query", ["--show", "--showformat", `\${db:Status-Status}`, name]);
    return String(stdout) !== "installed";
  });
  if (missing.length === 0) return;
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo"];
  for (const step of [["update"], ["install", "--yes", "--no-install-recommends", ...missing]]) {
    const [command, ...args] = [
      ...asRoot,
      "env",
      "DEBIAN_FRONTEND=noninteractive",
      "apt-get",
      "-qq",
      ...step,
    ];
    execFileSync(command as string, args, { stdio: "inherit" });
  }
}
