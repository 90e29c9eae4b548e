import { defineConfig } from "millrace";
import { documents } from "millrace/documents";
import { mappingTable, scheduleTable, sync } from "millrace/sync";

const { SYNC_TARGET: target, PARTNER_URL: baseUrl } = process.env;
const timezone = "Asia/Ho_Chi_Minh";
const auth = { type: "oauth2", tokenUrl: `${baseUrl}/token`, clientId: "platform", clientSecret: "example" };

export default defineConfig({
  pipelines: [
    documents(),
    sync({
      target,
      timezone,
      dateOrder: "dmy",
      sources: {
        national: {
          baseUrl,
          auth,
          prefix: "/catalogues/",
          paging: { type: "page", size: 100 },
          rateLimit: { max: 50, per: "1s" },
        },
        tourism: {
          baseUrl,
          auth,
          prefix: "/tourism/",
          paging: { type: "cursor", next: "result.next", size: 1000 },
          envelope: { records: "result.items", success: { code: "00" } },
        },
        exchange: { baseUrl, auth, prefix: "/exchange/" },
      },
      mappings: [
        mappingTable(),
        // These name no table, so they only add options to the rows with their paths.
        { path: "/tourism/accommodations", missing: "delete", maxRejected: 0.01 },
        {
          path: "/exchange/inbox",
          incremental: { field: "sentAt", param: "since" },
          attachments: { from: "files", pipeline: "documents" },
        },
      ],
      jobs: {
        catalogues: { sources: "national" },
        accommodation: { sources: "tourism" },
        "e-documents": { sources: "exchange" },
      },
    }),
  ],
  triggers: [
    scheduleTable({
      database: target,
      timezone,
      pipelines: { SyncCatalogues: "catalogues", SyncAccommodation: "accommodation", ReceiveDocuments: "e-documents" },
    }),
  ],
});
