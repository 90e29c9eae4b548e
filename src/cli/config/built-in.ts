import type { Config } from "../../app/config.js";
import { documents } from "../../kits/documents/index.js";
import { meetings } from "../../kits/meetings/index.js";
import { watchFolder } from "../../triggers/folder/watch-folder.js";

/** The config of a folder that has no config file. */
export function builtInConfig(): Config {
  return {
    pipelines: [documents(), meetings()],
    triggers: [
      watchFolder({ pipeline: "documents", path: "inbox/documents" }),
      watchFolder({ pipeline: "meetings", path: "inbox/meetings" }),
    ],
  };
}
