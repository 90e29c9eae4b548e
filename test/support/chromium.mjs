import { chromium } from "playwright-core";
import { findProgram } from "./servers/programs.mjs";

/** The browser that `MILLRACE_TEST_CHROMIUM` names, or the one on PATH. */
export const chromiumPath =
  process.env.MILLRACE_TEST_CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

/** What to do where there is none. */
export const NO_CHROMIUM = "There is no Chromium on PATH. Install it, or name one in MILLRACE_TEST_CHROMIUM.";

/** Starts it, headless and without its own calls home. */
export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: chromiumPath, args });
}
